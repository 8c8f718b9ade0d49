"""The measurements that need ROS."""
