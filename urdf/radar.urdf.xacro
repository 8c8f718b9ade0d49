<?xml version="1.0"?>
<robot xmlns:xacro="http://www.ros.org/wiki/xacro">
  <!-- The radar's frame has x into the room, y left and z up, and its origin on the floor below
       the array, as in radar.yaml. `name` is the driver's frame_id. The panel is only drawn. -->
  <xacro:macro name="twmhar_radar"
               params="parent name:=radar panel_size:='0.05 1.6 1.0' panel_height:=1.0 *origin">
    <joint name="${name}_joint" type="fixed">
      <parent link="${parent}"/>
      <child link="${name}"/>
      <xacro:insert_block name="origin"/>
    </joint>
    <link name="${name}">
      <visual>
        <origin xyz="0 0 ${panel_height}"/>
        <geometry>
          <box size="${panel_size}"/>
        </geometry>
        <material name="${name}_panel">
          <color rgba="0.3 0.3 0.35 1"/>
        </material>
      </visual>
    </link>
  </xacro:macro>
</robot>
