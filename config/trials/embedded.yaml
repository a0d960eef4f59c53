# The embedded robot of `causal-robot trials collect --embedded`: 5 cm cubes, and its faults.
/**:
  ros__parameters:
    blocks.size: 0.05
    blocks.marker_size: 0.0375
    sim.placement_error: [0.004, -0.003]
    sim.faults.image_noise: 4.0
    sim.faults.image_blur: 0.6
    sim.faults.occlusion: 0.1
    sim.faults.mount_angle: 0.01
    sim.faults.mount_shift: 0.005
    sim.faults.grasp_error: 0.002
    sim.faults.arm_error: 0.003
    sim.faults.arm_offset: [-0.005, -0.003]
