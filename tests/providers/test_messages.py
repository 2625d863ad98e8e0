"""Our message definitions against those compiled into real plugins."""

import grpc
import pytest
from google.protobuf import descriptor_pb2, descriptor_pool
from google.protobuf.descriptor import FieldDescriptor
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import ProtoReflectionDescriptorDatabase

from landform.providers import messages
from tests.providers.driving import in_event_loop

_SAME_ON_THE_WIRE = {
    (FieldDescriptor.TYPE_INT32, FieldDescriptor.TYPE_ENUM),
    (FieldDescriptor.TYPE_BYTES, FieldDescriptor.TYPE_STRING),
    (FieldDescriptor.TYPE_BYTES, FieldDescriptor.TYPE_MESSAGE),
}
_KEPT_ENCODED = {"Schema": "Schema", "Function": "Function", "IdentitySchema": "ResourceIdentitySchema"}


def repeated(field):
    described = descriptor_pb2.DescriptorProto()
    field.containing_type.CopyToProto(described)
    return next(item.label for item in described.field if item.name == field.name) == FieldDescriptor.LABEL_REPEATED


def compare(ours, theirs, seen):
    if (ours.name, theirs.full_name) in seen:
        return
    seen.add((ours.name, theirs.full_name))
    for field in ours.fields:
        real = theirs.fields_by_name[field.name]
        assert (field.number, repeated(field)) == (real.number, repeated(real)), real.full_name
        assert field.type == real.type or (field.type, real.type) in _SAME_ON_THE_WIRE, real.full_name
        if field.message_type:
            compare(field.message_type, real.message_type, seen)


@pytest.mark.parametrize("version", messages.VERSIONS)
@in_event_loop
async def test_fields_match_reflection(real, version):
    # This provider serves protocol 5, and has the definitions of both linked in.
    process = real("tls")._take_process()
    try:
        with grpc.insecure_channel(f"unix:{(await process.handshake()).socket}") as channel:
            pool = descriptor_pool.DescriptorPool(ProtoReflectionDescriptorDatabase(channel))
            service, seen = pool.FindServiceByName(f"tfplugin{version}.Provider"), set()
            for name in messages.METHOD_NAMES:
                ours = messages.method(version, name)
                theirs = service.methods_by_name[ours.path.rpartition("/")[2]]
                compare(ours.request.DESCRIPTOR, theirs.input_type, seen)
                compare(ours.response.DESCRIPTOR, theirs.output_type, seen)
            others = {name: f"tfplugin{version}.{real_name}" for name, real_name in _KEPT_ENCODED.items()}
            for name, real_name in (others | {"StdioData": "plugin.StdioData"}).items():
                compare(messages.message(version, name).DESCRIPTOR, pool.FindMessageTypeByName(real_name), seen)
    finally:
        process.kill()
    assert ("Attribute", f"tfplugin{version}.Schema.Attribute") in seen
