<?xml version="1.0" encoding="UTF-8"?>
<!-- Nodes that start together can miss each other's first announcements, and would then wait 3 s. -->
<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <participant profile_name="twmhar_ros" is_default_profile="true">
    <rtps><builtin><discovery_config><initialAnnouncements>
      <count>15</count>
      <period><sec>0</sec><nanosec>200000000</nanosec></period>
    </initialAnnouncements></discovery_config></builtin></rtps>
  </participant>
</profiles>
