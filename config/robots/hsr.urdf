<?xml version="1.0"?>
<!-- The HSR-B as boxes and cylinders. Joint names, origins, limits and mimics are Toyota's; masses are
     rough, and those of the fingers are far above the real ones, so that a simulator can solve them.
     odom_x, odom_y and odom_t stand for the wheels, and their limits bound the base's travel. -->
<robot name="hsrb">
  <link name="odom">
    <inertial><mass value="0"/><inertia ixx="0" iyy="0" izz="0" ixy="0" ixz="0" iyz="0"/></inertial>
  </link>

  <joint name="odom_x" type="prismatic">
    <parent link="odom"/><child link="odom_x_link"/>
    <origin xyz="0 0 0" rpy="0 0 0"/>
    <axis xyz="1 0 0"/><limit lower="-0.5" upper="0.5" velocity="0.2" effort="1000"/>
  </joint>
  <link name="odom_x_link">
    <inertial><mass value="1"/><inertia ixx="0.003" iyy="0.003" izz="0.003" ixy="0" ixz="0" iyz="0"/></inertial>
  </link>

  <joint name="odom_y" type="prismatic">
    <parent link="odom_x_link"/><child link="odom_y_link"/>
    <origin xyz="0 0 0" rpy="0 0 0"/>
    <axis xyz="0 1 0"/><limit lower="-0.6" upper="0.6" velocity="0.2" effort="1000"/>
  </joint>
  <link name="odom_y_link">
    <inertial><mass value="1"/><inertia ixx="0.003" iyy="0.003" izz="0.003" ixy="0" ixz="0" iyz="0"/></inertial>
  </link>

  <joint name="odom_t" type="revolute">
    <parent link="odom_y_link"/><child link="base_footprint"/>
    <origin xyz="0 0 0" rpy="0 0 0"/>
    <axis xyz="0 0 1"/><limit lower="-1.6" upper="1.6" velocity="1.0" effort="300"/>
  </joint>
  <link name="base_footprint">
    <inertial><mass value="1"/><inertia ixx="0.003" iyy="0.003" izz="0.003" ixy="0" ixz="0" iyz="0"/></inertial>
  </link>

  <joint name="base_footprint_joint" type="fixed">
    <parent link="base_footprint"/><child link="base_link"/>
    <origin xyz="0 0 0" rpy="0 0 0"/>
  </joint>
  <link name="base_link">
    <inertial><mass value="50"/><inertia ixx="1.2" iyy="1.2" izz="1.2" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><origin xyz="0 0 0.08"/><geometry><cylinder radius="0.228" length="0.13"/></geometry></collision>
    <collision><origin xyz="0.135 0 0.18"/><geometry><box size="0.15 0.11 0.08"/></geometry></collision>
    <collision><origin xyz="-0.073 0 0.36"/><geometry><box size="0.226 0.37 0.44"/></geometry></collision>
    <collision><origin xyz="-0.13 0 0.6425"/><geometry><box size="0.1 0.32 0.125"/></geometry></collision>
  </link>

  <joint name="torso_lift_joint" type="prismatic">
    <parent link="base_link"/><child link="torso_lift_link"/>
    <origin xyz="0 0 0.752" rpy="0 0 0"/>
    <axis xyz="0 0 1"/><limit lower="0" upper="0.345" velocity="0.1" effort="300"/>
    <mimic joint="arm_lift_joint" multiplier="0.5" offset="0"/>
  </joint>
  <link name="torso_lift_link">
    <inertial><mass value="3.4"/><inertia ixx="0.0102" iyy="0.0102" izz="0.0102" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><origin xyz="-0.0385 0 -0.317"/><geometry><box size="0.153 0.138 0.555"/></geometry></collision>
  </link>

  <joint name="head_pan_joint" type="revolute">
    <parent link="torso_lift_link"/><child link="head_pan_link"/>
    <origin xyz="0 0 0" rpy="0 0 0"/>
    <axis xyz="0 0 1"/><limit lower="-3.84" upper="1.75" velocity="1.0" effort="100"/>
  </joint>
  <link name="head_pan_link">
    <inertial><mass value="0.6"/><inertia ixx="0.0018" iyy="0.0018" izz="0.0018" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><origin xyz="0 0 -0.0125"/><geometry><cylinder radius="0.06" length="0.075"/></geometry></collision>
  </link>

  <joint name="head_tilt_joint" type="revolute">
    <parent link="head_pan_link"/><child link="head_tilt_link"/>
    <origin xyz="0.02 0 0" rpy="0 0 0"/>
    <axis xyz="0 -1 0"/><limit lower="-1.57" upper="0.52" velocity="1.0" effort="100"/>
  </joint>
  <link name="head_tilt_link">
    <inertial><mass value="2.1"/><inertia ixx="0.0063" iyy="0.0063" izz="0.0063" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><origin xyz="0 0 0.018" rpy="1.5707963 0 0"/><geometry><cylinder radius="0.044" length="0.17"/></geometry></collision>
    <collision><origin xyz="-0.005 0 0.06"/><geometry><box size="0.098 0.22 0.084"/></geometry></collision>
    <collision><origin xyz="-0.08 0 0.062"/><geometry><box size="0.06 0.21 0.08"/></geometry></collision>
    <collision><origin xyz="-0.103 0 0.16" rpy="0 -0.26 0"/><geometry><box size="0.06 0.2 0.14"/></geometry></collision>
    <collision><origin xyz="-0.12 0 0.235"/><geometry><box size="0.03 0.09 0.03"/></geometry></collision>
  </link>

  <joint name="head_rgbd_sensor_joint" type="fixed">
    <parent link="head_tilt_link"/><child link="head_rgbd_sensor_link"/>
    <origin xyz="-0.079796 0.022 0.215172" rpy="-1.5707963 0 -1.5707963"/>
  </joint>
  <link name="head_rgbd_sensor_link">
    <inertial><mass value="0"/><inertia ixx="0" iyy="0" izz="0" ixy="0" ixz="0" iyz="0"/></inertial>
  </link>

  <joint name="arm_lift_joint" type="prismatic">
    <parent link="base_link"/><child link="arm_lift_link"/>
    <origin xyz="0 0 0.34" rpy="0 0 0"/>
    <axis xyz="0 0 1"/><limit lower="0" upper="0.69" velocity="0.2" effort="300"/>
  </joint>
  <link name="arm_lift_link">
    <inertial><mass value="1.3"/><inertia ixx="0.0039" iyy="0.0039" izz="0.0039" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><origin xyz="0.082 0 -0.059"/><geometry><box size="0.07 0.15 0.162"/></geometry></collision>
    <collision><origin xyz="0.112 0.105 -0.035"/><geometry><box size="0.13 0.076 0.144"/></geometry></collision>
  </link>

  <joint name="arm_flex_joint" type="revolute">
    <parent link="arm_lift_link"/><child link="arm_flex_link"/>
    <origin xyz="0.141 0.078 0" rpy="0 0 0"/>
    <axis xyz="0 -1 0"/><limit lower="-2.62" upper="0" velocity="1.2" effort="100"/>
  </joint>
  <link name="arm_flex_link">
    <inertial><mass value="1.3"/><inertia ixx="0.0039" iyy="0.0039" izz="0.0039" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><origin xyz="0 0.0085 0" rpy="1.5707963 0 0"/><geometry><cylinder radius="0.038" length="0.115"/></geometry></collision>
    <collision><origin xyz="-0.001 0.0085 0.118"/><geometry><box size="0.076 0.115 0.236"/></geometry></collision>
  </link>

  <joint name="arm_roll_joint" type="revolute">
    <parent link="arm_flex_link"/><child link="arm_roll_link"/>
    <origin xyz="0.005 0 0.345" rpy="0 0 0"/>
    <axis xyz="0 0 1"/><limit lower="-2.09" upper="3.84" velocity="2.0" effort="100"/>
  </joint>
  <link name="arm_roll_link">
    <inertial><mass value="0.25"/><inertia ixx="0.002" iyy="0.002" izz="0.002" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><origin xyz="-0.006 0.0055 -0.054"/><geometry><box size="0.076 0.109 0.108"/></geometry></collision>
    <collision><origin xyz="0 0 0" rpy="1.5707963 0 0"/><geometry><cylinder radius="0.032" length="0.1"/></geometry></collision>
  </link>

  <joint name="wrist_flex_joint" type="revolute">
    <parent link="arm_roll_link"/><child link="wrist_flex_link"/>
    <origin xyz="0 0 0" rpy="0 0 0"/>
    <axis xyz="0 -1 0"/><limit lower="-1.92" upper="1.22" velocity="1.5" effort="100"/>
  </joint>
  <link name="wrist_flex_link">
    <inertial><mass value="0.7"/><inertia ixx="0.0021" iyy="0.0021" izz="0.0021" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><origin xyz="0 0 0.025"/><geometry><cylinder radius="0.017" length="0.04"/></geometry></collision>
  </link>

  <joint name="wrist_roll_joint" type="revolute">
    <parent link="wrist_flex_link"/><child link="wrist_roll_link"/>
    <origin xyz="0 0 0" rpy="0 0 0"/>
    <axis xyz="0 0 1"/><limit lower="-1.92" upper="3.67" velocity="1.5" effort="100"/>
  </joint>
  <link name="wrist_roll_link">
    <inertial><mass value="0.8"/><inertia ixx="0.0024" iyy="0.0024" izz="0.0024" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><origin xyz="-0.008 0 0.0805"/><geometry><box size="0.078 0.102 0.065"/></geometry></collision>
    <collision><origin xyz="-0.027 0 0.1265"/><geometry><box size="0.04 0.102 0.027"/></geometry></collision>
  </link>

  <joint name="hand_palm_joint" type="fixed">
    <parent link="wrist_roll_link"/><child link="hand_palm_link"/>
    <origin xyz="0.012 0 0.1405" rpy="0 0 3.1415927"/>
  </joint>
  <link name="hand_palm_link">
    <inertial><mass value="0.15"/><inertia ixx="0.00045" iyy="0.00045" izz="0.00045" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><origin xyz="0 0 -0.024"/><geometry><box size="0.036 0.06 0.048"/></geometry></collision>
  </link>

  <joint name="hand_motor_joint" type="revolute">
    <parent link="hand_palm_link"/><child link="hand_motor_dummy_link"/>
    <origin xyz="0 0 0" rpy="0 0 0"/>
    <axis xyz="1 0 0"/><limit lower="-0.798" upper="1.24" velocity="1.0" effort="100"/>
  </joint>
  <link name="hand_motor_dummy_link">
    <inertial><mass value="0.02"/><inertia ixx="0.005" iyy="0.005" izz="0.005" ixy="0" ixz="0" iyz="0"/></inertial>
  </link>

  <joint name="hand_l_proximal_joint" type="revolute">
    <parent link="hand_palm_link"/><child link="hand_l_proximal_link"/>
    <origin xyz="-0.01675 -0.0245 -0.0175" rpy="0 0 0"/>
    <axis xyz="1 0 0"/><limit lower="-0.798" upper="1.24" velocity="1.0" effort="100"/>
    <mimic joint="hand_motor_joint" multiplier="1" offset="0"/>
  </joint>
  <link name="hand_l_proximal_link">
    <inertial><mass value="0.02"/><inertia ixx="0.0002" iyy="0.0002" izz="0.0002" ixy="0" ixz="0" iyz="0"/></inertial>
  </link>

  <!-- No motor: a spring holds it at 0, and gives when the finger presses on something. -->
  <joint name="hand_l_spring_proximal_joint" type="revolute">
    <parent link="hand_l_proximal_link"/><child link="hand_l_spring_proximal_link"/>
    <origin xyz="0 0 0" rpy="0 0 0"/>
    <axis xyz="1 0 0"/><limit lower="0" upper="0.698" velocity="1.0" effort="10"/>
  </joint>
  <link name="hand_l_spring_proximal_link">
    <inertial><mass value="0.02"/><inertia ixx="0.0002" iyy="0.0002" izz="0.0002" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><origin xyz="0.0169 -0.004125 0.035"/><geometry><box size="0.0362 0.01575 0.07"/></geometry></collision>
  </link>

  <joint name="hand_l_mimic_distal_joint" type="revolute">
    <parent link="hand_l_spring_proximal_link"/><child link="hand_l_mimic_distal_link"/>
    <origin xyz="0 0 0.07" rpy="0 0 0"/>
    <axis xyz="1 0 0"/><limit lower="-0.698" upper="0" velocity="1.0" effort="100"/>
    <mimic joint="hand_l_spring_proximal_joint" multiplier="-1" offset="0"/>
  </joint>
  <link name="hand_l_mimic_distal_link">
    <inertial><mass value="0.02"/><inertia ixx="0.0002" iyy="0.0002" izz="0.0002" ixy="0" ixz="0" iyz="0"/></inertial>
  </link>

  <!-- The fingertip leans in by 5 degrees; its box leans back, as the rubber does against a block. -->
  <joint name="hand_l_distal_joint" type="revolute">
    <parent link="hand_l_mimic_distal_link"/><child link="hand_l_distal_link"/>
    <origin xyz="0 0 0" rpy="0 0 0"/>
    <axis xyz="1 0 0"/><limit lower="-1.24" upper="0.798" velocity="1.0" effort="100"/>
    <mimic joint="hand_motor_joint" multiplier="-1" offset="-0.087"/>
  </joint>
  <link name="hand_l_distal_link">
    <inertial><mass value="0.02"/><inertia ixx="0.0002" iyy="0.0002" izz="0.0002" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><origin xyz="0.01675 0.0046 0.0206" rpy="0.087 0 0"/><geometry><box size="0.04 0.032 0.042"/></geometry></collision>
  </link>

  <joint name="hand_l_finger_tip_frame_joint" type="fixed">
    <parent link="hand_l_distal_link"/><child link="hand_l_finger_tip_frame"/>
    <origin xyz="0.01675 0.01865 0.04289" rpy="-1.5707963 0 0"/>
  </joint>
  <link name="hand_l_finger_tip_frame">
    <inertial><mass value="0"/><inertia ixx="0" iyy="0" izz="0" ixy="0" ixz="0" iyz="0"/></inertial>
  </link>

  <joint name="hand_r_proximal_joint" type="revolute">
    <parent link="hand_palm_link"/><child link="hand_r_proximal_link"/>
    <origin xyz="-0.01675 0.0245 -0.0175" rpy="0 0 0"/>
    <axis xyz="-1 0 0"/><limit lower="-0.798" upper="1.24" velocity="1.0" effort="100"/>
    <mimic joint="hand_motor_joint" multiplier="1" offset="0"/>
  </joint>
  <link name="hand_r_proximal_link">
    <inertial><mass value="0.02"/><inertia ixx="0.0002" iyy="0.0002" izz="0.0002" ixy="0" ixz="0" iyz="0"/></inertial>
  </link>

  <joint name="hand_r_spring_proximal_joint" type="revolute">
    <parent link="hand_r_proximal_link"/><child link="hand_r_spring_proximal_link"/>
    <origin xyz="0 0 0" rpy="0 0 0"/>
    <axis xyz="-1 0 0"/><limit lower="0" upper="0.698" velocity="1.0" effort="10"/>
  </joint>
  <link name="hand_r_spring_proximal_link">
    <inertial><mass value="0.02"/><inertia ixx="0.0002" iyy="0.0002" izz="0.0002" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><origin xyz="0.0169 0.004125 0.035"/><geometry><box size="0.0362 0.01575 0.07"/></geometry></collision>
  </link>

  <joint name="hand_r_mimic_distal_joint" type="revolute">
    <parent link="hand_r_spring_proximal_link"/><child link="hand_r_mimic_distal_link"/>
    <origin xyz="0 0 0.07" rpy="0 0 0"/>
    <axis xyz="-1 0 0"/><limit lower="-0.698" upper="0" velocity="1.0" effort="100"/>
    <mimic joint="hand_r_spring_proximal_joint" multiplier="-1" offset="0"/>
  </joint>
  <link name="hand_r_mimic_distal_link">
    <inertial><mass value="0.02"/><inertia ixx="0.0002" iyy="0.0002" izz="0.0002" ixy="0" ixz="0" iyz="0"/></inertial>
  </link>

  <joint name="hand_r_distal_joint" type="revolute">
    <parent link="hand_r_mimic_distal_link"/><child link="hand_r_distal_link"/>
    <origin xyz="0 0 0" rpy="0 0 0"/>
    <axis xyz="-1 0 0"/><limit lower="-1.24" upper="0.798" velocity="1.0" effort="100"/>
    <mimic joint="hand_motor_joint" multiplier="-1" offset="-0.087"/>
  </joint>
  <link name="hand_r_distal_link">
    <inertial><mass value="0.02"/><inertia ixx="0.0002" iyy="0.0002" izz="0.0002" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><origin xyz="0.01675 -0.0046 0.0206" rpy="-0.087 0 0"/><geometry><box size="0.04 0.032 0.042"/></geometry></collision>
  </link>

  <joint name="hand_r_finger_tip_frame_joint" type="fixed">
    <parent link="hand_r_distal_link"/><child link="hand_r_finger_tip_frame"/>
    <origin xyz="0.01675 -0.01865 0.04289" rpy="1.5707963 0 0"/>
  </joint>
  <link name="hand_r_finger_tip_frame">
    <inertial><mass value="0"/><inertia ixx="0" iyy="0" izz="0" ixy="0" ixz="0" iyz="0"/></inertial>
  </link>
</robot>
