"""Starts a Ray cluster of two one-core nodes, prints its address, and obeys lines until its input ends."""

import sys

from ray.cluster_utils import Cluster

from ludo_rl.cluster.local import private_start

with private_start():
    cluster = Cluster(initialize_head=True, head_node_args={"include_dashboard": False})
    second = cluster.add_node()
    print(cluster.address, flush=True)
    for _ in sys.stdin:
        cluster.remove_node(second, allow_graceful=False)
        second = cluster.add_node()
        print("replaced", flush=True)
    cluster.shutdown()
