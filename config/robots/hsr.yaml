# Toyota HSR-B, with its base. The table's place is given in odom, so start the robot facing it.
format_version: 1
urdf: hsr.urdf
frame: odom
joint_states: /joint_states
# The HSR-C has /emergency_stop_button.
run_stop: /runstop_button

camera:
  image: /head_rgbd_sensor/rgb/image_rect_color
  info: /head_rgbd_sensor/rgb/camera_info
  # Despite the topic's name: Toyota's ROS 2 launch file remaps the driver's raw image to it.
  rectified: false
  # The robot's images are in head_rgbd_sensor_rgb_frame, a calibrated frame that no URDF has.
  frame: head_rgbd_sensor_link
  resolution: [640, 480]
  field_of_view: 1.047

controllers:
  /omni_base_controller: [odom_x, odom_y, odom_t]
  /arm_trajectory_controller: [arm_lift_joint, arm_flex_joint, arm_roll_joint, wrist_flex_joint, wrist_roll_joint]
  /head_trajectory_controller: [head_pan_joint, head_tilt_joint]
  /gripper_controller: [hand_motor_joint]

base:
  joints: [odom_x, odom_y, odom_t]
  odometry: /omni_base_controller/wheel_odom

arm:
  joints: [odom_x, odom_y, odom_t, arm_lift_joint, arm_flex_joint, arm_roll_joint, wrist_flex_joint, wrist_roll_joint]
  poses:
    # Toyota's "go" pose, where the odometry starts.
    stow: [0.0, 0.0, 0.0, 0.0, 0.0, -1.57, -1.57, 0.0]
    # Raised for a good view, and turned left so that the arm is out of it.
    ready: [-0.05, -0.03, 0.8, 0.45, -0.45, 0.0, -1.57, 0.0]

head:
  joints: [head_pan_joint, head_tilt_joint]

gripper:
  joints: [hand_motor_joint]
  gaps: {-0.03: 0.0002, 0.2: 0.0322, 0.4: 0.0589, 0.5: 0.0715, 0.6: 0.0834, 0.8: 0.1048, 1.0: 0.1222}
  # The motor reaches its target with a block in the fingers; these joints give, and so grip it.
  springs: [hand_l_spring_proximal_joint, hand_r_spring_proximal_joint]
  squeeze: 0.04
  frame: hand_palm_link
  # The tips advance as they close; on a 7.5 cm block they pass its centre by 1 cm.
  grip: {position: [0.0, 0.0, 0.074], orientation: [0.70710678, 0.0, 0.70710678, 0.0]}
  links: [hand_l_distal_link, hand_r_distal_link]
  pitches: [0.5, 0.0, 1.0]

touching_links:
  - [torso_lift_link, arm_lift_link]
  - [torso_lift_link, head_tilt_link]
  - [arm_roll_link, wrist_roll_link]
  - [hand_palm_link, hand_l_spring_proximal_link]
  - [hand_palm_link, hand_r_spring_proximal_link]
  - [wrist_roll_link, hand_l_spring_proximal_link]
  - [wrist_roll_link, hand_r_spring_proximal_link]
  - [hand_l_spring_proximal_link, hand_l_distal_link]
  - [hand_r_spring_proximal_link, hand_r_distal_link]
  - [hand_l_distal_link, hand_r_distal_link]

moveit:
  group: whole_body
  package: hsrb_moveit_config
  srdf: config/hsrb.srdf
