"""Common AWS designs, each mapped from its configuration, its state and its pruned state."""

import json

from tests.maps.stack import assert_drawn


def test_a_private_api_behind_a_domain_and_an_accelerator(stack):
    stack.add("aws_lb.lb", {"arn": "arn:hush:lb"}, internal=True)
    stack.add("aws_lb_listener.x", {"arn": "arn:hush:listener"}, load_balancer_arn="${aws_lb.lb.arn}", port=80)
    stack.add("aws_apigatewayv2_api.api")
    stack.add("aws_apigatewayv2_vpc_link.link")
    stack.add(
        "aws_apigatewayv2_integration.x",
        api_id="${aws_apigatewayv2_api.api.id}",
        integration_uri="${aws_lb_listener.x.arn}",
        connection_id="${aws_apigatewayv2_vpc_link.link.id}",
    )
    domain = "aws_apigatewayv2_domain_name.x"
    target = {"domain_name_configuration": [{"target_domain_name": "d-hush.example.com"}]}
    stack.add(domain, target, domain_name="hush.example.com", domain_name_configuration=[{"endpoint_type": "REGIONAL"}])
    stack.add(
        "aws_apigatewayv2_api_mapping.x", api_id="${aws_apigatewayv2_api.api.id}", domain_name=f"${{{domain}.id}}"
    )
    stack.add("aws_route53_zone.zone")
    alias = {"name": f"${{{domain}.domain_name_configuration[0].target_domain_name}}"}
    stack.add("aws_route53_record.x", zone_id="${aws_route53_zone.zone.id}", alias=[alias])
    stack.add("aws_globalaccelerator_accelerator.edge")
    stack.add(
        "aws_globalaccelerator_listener.x",
        accelerator_arn="${aws_globalaccelerator_accelerator.edge.id}",
        port_range=[{"from_port": 80, "to_port": 90}],
    )
    stack.add(
        "aws_globalaccelerator_endpoint_group.x",
        listener_arn="${aws_globalaccelerator_listener.x.id}",
        endpoint_configuration=[{"endpoint_id": "${aws_lb.lb.arn}"}],
    )
    assert_drawn(
        stack,
        "zone > api: DNS",
        "internet > api: tcp/443",
        "api > link: proxy",
        "api > lb: proxy",
        "internet > edge: tcp/80-90",
        "edge > lb: tcp/80-90",
    )


def test_the_group_that_eks_makes_and_prefix_lists(stack):
    made = {"vpc_config": [{"cluster_security_group_id": "sg-hush"}]}
    stack.add("aws_eks_cluster.eks", made, name="hush", vpc_config=[{"public_access_cidrs": ["93.184.0.0/24"]}])
    stack.add("aws_eks_node_group.nodes", cluster_name="${aws_eks_cluster.eks.name}")
    stack.add("aws_security_group.own")
    stack.add("aws_launch_template.x", vpc_security_group_ids=["${aws_security_group.own.id}"])
    template = {"id": "${aws_launch_template.x.id}"}
    stack.add("aws_eks_node_group.apart", cluster_name="${aws_eks_cluster.eks.name}", launch_template=[template])
    stack.add("aws_vpc.vpc", cidr_block="10.1.0.0/16")
    stack.add("aws_ec2_managed_prefix_list.x", {"id": "pl-hush"}, entry=[{"cidr": "10.1.0.0/16"}])
    stack.add("aws_ec2_managed_prefix_list_entry.x", prefix_list_id="${aws_ec2_managed_prefix_list.x.id}", cidr="::/0")
    rule = {
        "protocol": "icmp",
        "security_groups": ["${aws_eks_cluster.eks.vpc_config[0].cluster_security_group_id}"],
        "prefix_list_ids": ["${aws_ec2_managed_prefix_list.x.id}"],
    }
    stack.add("aws_security_group.db", ingress=[rule])
    stack.add("aws_rds_cluster.db", vpc_security_group_ids=["${aws_security_group.db.id}"])
    assert_drawn(stack, "external > eks: tcp/443", *(f"{a} > db: icmp" for a in ("eks", "nodes", "vpc", "internet")))


def test_arns_that_are_put_together_from_names(stack):
    stack.add("aws_s3_bucket.files", {"arn": "arn:aws:s3:::hush"}, bucket="hush")
    stack.add("aws_dynamodb_table.table", {"arn": "arn:aws:dynamodb:eu-west-1:111:table/hush"}, name="hush")
    stack.add("aws_sqs_queue.namesake", {"arn": "arn:aws:sqs:eu-west-1:111:hush"}, name="hush")
    stack.add(
        "aws_secretsmanager_secret.key", {"arn": "arn:aws:secretsmanager:eu-west-1:111:secret:hush-a1"}, name="hush"
    )
    arns = [
        "arn:aws:s3:::hush/*",
        "arn:aws:dynamodb:*:*:table/hush/index/*",
        "arn:aws:sqs:eu-west-1:222:hush",
        "arn:aws:secretsmanager:eu-west-1:*:secret:hush-*",
    ]
    stack.add(
        "aws_iam_role.x", inline_policy=[{"policy": json.dumps({"Statement": {"Action": "*", "Resource": arns}})}]
    )
    stack.add("aws_ecs_task_definition.x", execution_role_arn="${aws_iam_role.x.id}")
    stack.add("aws_ecs_service.app", task_definition="${aws_ecs_task_definition.x.id}")
    assert_drawn(stack, *(f"app > {name}: full access" for name in ("files", "table", "key")))
