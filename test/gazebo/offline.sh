#!/bin/sh
# Run a command in a network of its own, which has only the loopback interface, and end whatever
# it leaves running. Gazebo finds its peers by multicast, so that needs a route; Fast DDS finds
# them by shared memory too, so that is private as well.
exec unshare --map-root-user --net --pid --mount-proc --kill-child sh -ec '
  ip link set lo up multicast on
  ip route add 224.0.0.0/4 dev lo
  mount -t tmpfs tmpfs /dev/shm
  GZ_IP=127.0.0.1 ROS_AUTOMATIC_DISCOVERY_RANGE=LOCALHOST "$@"' sh "$@"
