# Each joint is the mean of a list, or a weighted mean, of markers, bones or other joints.
# A left_ joint also defines the right_ one: {S} is L or R, and {Side} is Left or Right.
# Where a preset leaves out pelvis, spine, thorax or neck, they are placed between other joints.
twmhar:
  pelvis: pelvis
  left_hip: "{Side}_hip"
  left_knee: "{Side}_knee"
  left_ankle: "{Side}_ankle"
  spine: spine
  thorax: thorax
  neck: neck
  head: head
  left_shoulder: "{Side}_shoulder"
  left_elbow: "{Side}_elbow"
  left_wrist: "{Side}_wrist"
bvh: # MotionBuilder's names: CMU, ACCAD, Mixamo, and Motive's FBX and BVH naming
  left_hip: "{Side}UpLeg"
  left_knee: "{Side}Leg"
  left_ankle: "{Side}Foot"
  head: Head
  left_shoulder: "{Side}Arm"
  left_elbow: "{Side}ForeArm"
  left_wrist: "{Side}Hand"
biovision: # also Xsens
  left_hip: "{Side}Hip"
  left_knee: "{Side}Knee"
  left_ankle: "{Side}Ankle"
  head: Head
  left_shoulder: "{Side}Shoulder"
  left_elbow: "{Side}Elbow"
  left_wrist: "{Side}Wrist"
motive_bones:
  left_hip: "{S}Thigh"
  left_knee: "{S}Shin"
  left_ankle: "{S}Foot"
  head: Head
  left_shoulder: "{S}UArm"
  left_elbow: "{S}FArm"
  left_wrist: "{S}Hand"
motive_baseline:
  left_hip: { "Waist{S}Front": 0.45, "Waist{S}Back": 0.35, "{S}KneeOut": 0.2 }
  left_knee: "{S}KneeOut"
  left_ankle: "{S}AnkleOut"
  head: { HeadTop: 0.25, HeadFront: 0.35, BackTop: 0.4 }
  left_shoulder: "{S}ShoulderTop"
  left_elbow: "{S}ElbowOut"
  left_wrist: ["{S}WristIn", "{S}WristOut"]
plug_in_gait: # also Motive's Conventional set
  left_hip: { "{S}ASI": 0.55, "{S}PSI": 0.25, "{S}KNE": 0.2 }
  left_knee: "{S}KNE"
  left_ankle: "{S}ANK"
  head: &head [LFHD, RFHD, LBHD, RBHD, C7, CLAV]
  left_shoulder: "{S}SHO"
  left_elbow: "{S}ELB"
  left_wrist: ["{S}WRA", "{S}WRB"]
cmu_markers:
  left_hip: { "{S}FWT": 0.45, "{S}BWT": 0.35, "{S}KNE": 0.2 }
  left_knee: "{S}KNE"
  left_ankle: "{S}ANK"
  head: *head
  left_shoulder: "{S}SHO"
  left_elbow: "{S}ELB"
  left_wrist: ["{S}WRA", "{S}WRB"]
halpe: # keypoints from video, as Pose2Sim writes them
  left_hip: "{S}Hip"
  left_knee: "{S}Knee"
  left_ankle: "{S}Ankle"
  head: [Head, Neck]
  left_shoulder: "{S}Shoulder"
  left_elbow: "{S}Elbow"
  left_wrist: "{S}Wrist"
