# Copy this file, change it, and pass it as params_file or --params-file.
# docs/settings.md lists every key; those left out keep their defaults.
/**:
  ros__parameters:
    robot: tiago
    table:
      height: 0.55
      centre: [0.8, 0.0]
      size: [0.65, 1.0]
      focus: [0.66, 0.0]
    blocks:
      dictionary: DICT_4X4_50
      size: 0.075
      marker_size: 0.05625
      mass: 0.1
