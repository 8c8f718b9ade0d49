rosbag2_bagfile_information:
  compression_format: ''
  compression_mode: ''
  custom_data: null
  duration:
    nanoseconds: 2150000000
  files:
  - duration:
      nanoseconds: 2150000000
    message_count: 70
    path: sqlite3.db3
    starting_time:
      nanoseconds_since_epoch: 999500000000
  message_count: 70
  relative_file_paths:
  - sqlite3.db3
  ros_distro: rosbags
  starting_time:
    nanoseconds_since_epoch: 999500000000
  storage_identifier: sqlite3
  topics_with_message_count:
  - message_count: 2
    topic_metadata:
      name: /radar/info
      offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:
        {nsec: 0, sec: 0}\n  depth: 10\n  durability: 1\n  history: 1\n  lifespan:
        {nsec: 0, sec: 0}\n  liveliness: 1\n  liveliness_lease_duration: {nsec: 0,
        sec: 0}\n  reliability: 1"
      serialization_format: cdr
      type: twmhar_ros/msg/RadarInfo
      type_description_hash: 
        RIHS01_acccad6ecef5f140900fd0357e6c410c4d54b9ab439b0c3380f6c6f643091079
  - message_count: 34
    topic_metadata:
      name: /radar/frames
      offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:
        {nsec: 0, sec: 0}\n  depth: 10\n  durability: 2\n  history: 1\n  lifespan:
        {nsec: 0, sec: 0}\n  liveliness: 1\n  liveliness_lease_duration: {nsec: 0,
        sec: 0}\n  reliability: 1"
      serialization_format: cdr
      type: twmhar_ros/msg/RadarFrame
      type_description_hash: 
        RIHS01_76d965459cba5f201eba99c61001a769111573b23c8398ad7132273082a972bd
  - message_count: 34
    topic_metadata:
      name: /mocap/skeletons
      offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:
        {nsec: 0, sec: 0}\n  depth: 10\n  durability: 2\n  history: 1\n  lifespan:
        {nsec: 0, sec: 0}\n  liveliness: 1\n  liveliness_lease_duration: {nsec: 0,
        sec: 0}\n  reliability: 1"
      serialization_format: cdr
      type: twmhar_ros/msg/SkeletonArray
      type_description_hash: 
        RIHS01_b7a133ff15a5cf542d025644fd074c65080eb708bbafa276b211b4af1ce385d6
  version: 8
