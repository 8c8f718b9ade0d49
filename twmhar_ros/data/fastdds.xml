<?xml version="1.0" encoding="UTF-8"?>
<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <!-- Heatmaps overflow the usual 512 KiB of shared memory, and would then wait 10 ms for repair. -->
  <transport_descriptors>
    <transport_descriptor>
      <transport_id>roomy_shared_memory</transport_id>
      <type>SHM</type>
      <segment_size>4194304</segment_size>
    </transport_descriptor>
  </transport_descriptors>
  <participant profile_name="twmhar_ros" is_default_profile="true">
    <rtps>
      <userTransports><transport_id>roomy_shared_memory</transport_id></userTransports>
      <!-- Nodes that start together can miss each other's first announcements, and would then wait 3 s. -->
      <builtin><discovery_config><initialAnnouncements>
        <count>15</count>
        <period><sec>0</sec><nanosec>200000000</nanosec></period>
      </initialAnnouncements></discovery_config></builtin>
    </rtps>
  </participant>
</profiles>
