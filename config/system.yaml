# Every parameter at its default. Copy this file, and pass it as params_file:=FILE.
# The /** key makes it hold in any namespace, for separate and composed nodes alike.
/**:
  ros__parameters:
    # --- radar_driver
    source: simulator # simulator, a plug-in's name, or a recording's path
    radar_file: "" # a radar.yaml to use in place of the source's own
    scenario: "" # the simulator's scenario file; empty for the demo
    # source_options: ["KEY=VALUE"] # settings of a live source
    frame_id: radar # never prefixed, so give each radar its own
    loop: false # start a recording again when it ends
    autostart: true # false leaves the lifecycle to a manager
    publish_mocap: false # publish the simulator's true skeletons
    start_timeout_s: 60.0 # how long a recording or the simulator waits for the later nodes
    # These two replace the radar file's, and can be set while running.
    # wall: [0.1, 0.24, 4.5] # distance in m, thickness in m (0 for no wall) and permittivity
    # radar_area_m: [0.5, 15.5, -3.0, 3.0, 0.0, 2.4] # x low, x high, y low, y high, z low, z high
    mount_frame: "" # the robot's frame that holds the radar; empty publishes no transform
    # mount_xyz_m: [0.4, 0.0, -0.15] # where the radar's origin, on the floor, is in that frame
    # mount_rpy_deg: [0.0, 0.0, 90.0] # the radar's roll, pitch and yaw in that frame

    # --- heatmap_imaging
    method: backprojection # or fourier, the paper's method
    use_background: true # use the source's empty-room frames, if it has any
    background_file: "" # a saved background (.npy) to start with
    background_folder: ~/.ros/twmhar_backgrounds # where save_background writes
    background_duration_s: 2.0 # how long capture_background averages
    moved_distance_m: 0.02 # the sensor has moved once odometry has gone this far
    moved_turn_rad: 0.02 # or has turned this far
    run_id: "" # a dropped background stays dropped while this is the same; launch sets it
    replayed_bag: "" # the bag that is played, for its resets, moves and masks; launch sets it

    # --- rhacnet_inference
    weights: "" # empty for the shipped weights
    device: cpu # or cuda, cuda:1, ...
    # masked_zones_m: [0.5, 2.0, -3.0, 3.0] # x low, x high, y low, y high, for each zone; live
    no_data_after_s: 0.5 # silence after which the status is no_data

    # --- search
    map_frame: map # the fixed frame of the list
    # radars: [left, right] # the namespaces of the radars to follow; unset for all that are found
    # area_m: [0.0, 12.0, -4.0, 4.0] # the area to search, on the map: x low, x high, y low, y high
    pose_error_m: 0.1 # a parking place's deviation on each axis
    pose_error_deg: 2.0 # a parking heading's deviation
    database: ~/.ros/twmhar_search.sqlite # where the list is kept; a search that is there goes on
    page: true # serve the commander's page
    page_host: 127.0.0.1 # where the page listens; 0.0.0.0 for every network
    page_port: 8642 # 0 for any free one

    # --- mocap_sync
    alignment_file: "" # from twmhar align; its axes are applied to the skeletons
    mocap_clock: auto # shared: stamped on the radar's clock; own: always estimate the offset
    clock_offset_s: 0.0 # added to the estimate of radar time minus mocap time
    max_gap_s: 0.1 # the longest gap between captures to interpolate across
    max_wait_s: 0.5 # how long a frame waits for late captures

    # --- natnet_client
    natnet_server: "" # the address of the machine that runs Motive
    natnet_local_address: 0.0.0.0 # the interface to listen on
    natnet_multicast_address: "" # Motive's group; empty for unicast
    natnet_command_port: 1510
    natnet_data_port: 1511
    mapping_file: "" # bones to joints; empty for the presets
