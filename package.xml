<?xml version="1.0"?>
<?xml-model href="http://download.ros.org/schema/package_format3.xsd" schematypens="http://www.w3.org/2001/XMLSchema"?>
<package format="3">
  <name>twmhar_ros</name>
  <version>0.1.0</version>
  <description>Sees people through walls with a MIMO radar: where, their pose, activity and breathing.</description>
  <maintainer email="maintainers@example.org">twmhar_ros maintainers</maintainer>
  <license>Apache-2.0</license>

  <buildtool_depend>ament_cmake</buildtool_depend>
  <buildtool_depend>ament_cmake_python</buildtool_depend>
  <buildtool_depend>rosidl_default_generators</buildtool_depend>

  <depend>action_msgs</depend>
  <depend>builtin_interfaces</depend>
  <depend>geometry_msgs</depend>
  <depend>nav_msgs</depend>
  <depend>std_msgs</depend>
  <exec_depend>rcl_interfaces</exec_depend>
  <exec_depend>rclpy</exec_depend>
  <exec_depend>rosidl_default_runtime</exec_depend>
  <exec_depend>std_srvs</exec_depend>

  <!-- A robot that only subscribes sets TWMHAR_MESSAGES_ONLY=1, and needs none of these. -->
  <exec_depend condition="$TWMHAR_MESSAGES_ONLY != 1">ament_index_python</exec_depend>
  <exec_depend condition="$TWMHAR_MESSAGES_ONLY != 1">cv_bridge</exec_depend>
  <exec_depend condition="$TWMHAR_MESSAGES_ONLY != 1">diagnostic_msgs</exec_depend>
  <exec_depend condition="$TWMHAR_MESSAGES_ONLY != 1">launch</exec_depend>
  <exec_depend condition="$TWMHAR_MESSAGES_ONLY != 1">launch_ros</exec_depend>
  <exec_depend condition="$TWMHAR_MESSAGES_ONLY != 1">ros2launch</exec_depend>
  <exec_depend condition="$TWMHAR_MESSAGES_ONLY != 1">rviz2</exec_depend>
  <exec_depend condition="$TWMHAR_MESSAGES_ONLY != 1">sensor_msgs</exec_depend>
  <exec_depend condition="$TWMHAR_MESSAGES_ONLY != 1">tf2_msgs</exec_depend>
  <exec_depend condition="$TWMHAR_MESSAGES_ONLY != 1">tf2_ros_py</exec_depend>
  <exec_depend condition="$TWMHAR_MESSAGES_ONLY != 1">vision_msgs</exec_depend>
  <exec_depend condition="$TWMHAR_MESSAGES_ONLY != 1">visualization_msgs</exec_depend>
  <exec_depend condition="$TWMHAR_MESSAGES_ONLY != 1">xacro</exec_depend>
  <exec_depend condition="$TWMHAR_MESSAGES_ONLY != 1">python3-aiohttp</exec_depend>
  <exec_depend condition="$TWMHAR_MESSAGES_ONLY != 1" version_gte="0.59">python3-numba</exec_depend>
  <exec_depend condition="$TWMHAR_MESSAGES_ONLY != 1">python3-numpy</exec_depend>
  <exec_depend condition="$TWMHAR_MESSAGES_ONLY != 1">python3-pil</exec_depend>
  <exec_depend condition="$TWMHAR_MESSAGES_ONLY != 1" version_gte="2.7">python3-pydantic</exec_depend>
  <exec_depend condition="$TWMHAR_MESSAGES_ONLY != 1">python3-rich</exec_depend>
  <exec_depend condition="$TWMHAR_MESSAGES_ONLY != 1">python3-h5py</exec_depend>
  <exec_depend condition="$TWMHAR_MESSAGES_ONLY != 1">python3-jinja2</exec_depend>
  <exec_depend condition="$TWMHAR_MESSAGES_ONLY != 1">python3-onnxruntime-pip</exec_depend>
  <exec_depend condition="$TWMHAR_MESSAGES_ONLY != 1">python3-rosbags-pip</exec_depend>
  <exec_depend condition="$TWMHAR_MESSAGES_ONLY != 1">ros2bag</exec_depend>
  <exec_depend condition="$TWMHAR_MESSAGES_ONLY != 1">rosbag2_storage_default_plugins</exec_depend>
  <exec_depend condition="$TWMHAR_MESSAGES_ONLY != 1">rosbag2_transport</exec_depend>
  <exec_depend condition="$TWMHAR_MESSAGES_ONLY != 1">python3-ruamel.yaml</exec_depend>
  <exec_depend condition="$TWMHAR_MESSAGES_ONLY != 1">python3-scipy</exec_depend>

  <!-- pyproject.toml names a few more, which rosdep has no key for: see docs/install.md. -->

  <test_depend>python3-pytest</test_depend>

  <member_of_group>rosidl_interface_packages</member_of_group>

  <export>
    <build_type>ament_cmake</build_type>
  </export>
</package>
