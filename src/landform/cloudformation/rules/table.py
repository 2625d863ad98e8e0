"""Every type of resource that can be exported."""

from landform.cloudformation.rules import (
    balancers,
    buckets,
    compute,
    databases,
    dns,
    firewalls,
    iam,
    keys,
    messaging,
    monitoring,
    network,
    scaling,
    stacks,
)
from landform.cloudformation.rules.model import Rule

_TOPICS = (
    network,
    firewalls,
    compute,
    iam,
    keys,
    scaling,
    balancers,
    databases,
    dns,
    monitoring,
    messaging,
    buckets,
    stacks,
)
RULES: dict[str, Rule] = {name: rule for topic in _TOPICS for name, rule in topic.RULES.items()}
