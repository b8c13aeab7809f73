format: 1
model: A tiny frozen backbone with random weights and a map of colour, under a separable ReID head.
deviations:
  - The videos, the detections, the model and the schedule are all stand-ins. See docs/deviations.md.

settings:
  data:
    scenes:
      street-1: {seed: 1}
      street-2: {seed: 2, camera_motion: 0.1}
      street-3: {seed: 3, camera_motion: 0.2}
      street-4: {seed: 4, camera_motion: 0.15, vehicles: 2}
      street-5: {seed: 5, walkers: 20}
      street-6: {seed: 6, camera_motion: 0.2, pillars: 3}
      street-7: {seed: 7, camera_motion: 0.1, vehicles: 2}
    splits:
      folds:
        description: Seven street scenes drawn from seeds, with simulated detections. They show that the workflow runs;
          they say nothing about real video.
        folds:
          - {train: [street-1, street-2, street-3, street-4], evaluate: [street-5, street-6, street-7]}
          - {train: [street-1, street-5, street-6, street-7], evaluate: [street-2, street-3, street-4]}
          - {train: [street-6, street-2, street-7, street-4], evaluate: [street-1, street-5, street-3]}
      development:
        description: The first fold's four drawn training videos, two against two.
        folds:
          - {train: [street-1, street-3], evaluate: [street-2, street-4]}
          - {train: [street-2, street-4], evaluate: [street-1, street-3]}
      halves:
        description: Four drawn videos, trained on their first halves and evaluated on their second.
        folds: [{train: &four [street-1, street-2, street-3, street-4], evaluate: *four}]
        halves: true
      classes:
        description: Two drawn videos with walkers and vans.
        folds: [{train: [street-1], evaluate: [street-4, street-7]}]
  backbone: {name: tiny, layers: [stride8, stride16, stride32], input_size: [384, 224]}
  head:
    kind: separable
    branches:
      - {map: colour, grid: [3, 5], cell: 8, patterns: 3, channels: 24}
      - {map: stride8, grid: [3, 5], cell: 8, patterns: 2, channels: 16}
      - {map: stride16, grid: [3, 3], cell: 16, patterns: 1, channels: 24}
  training:
    epochs: 6
    final_epochs: 1
    steps_per_epoch: 12
    batch: 6
    longest_gap: 30
    learning_rate: 0.03
    augmentation: {scale: [0.8, 1.25]}
    loss: {negatives: 128, queue: 1024, momentum: 0.9, query_negatives: false}
  fd_gan:
    crop: [32, 64]
    width: 8
    feature: 64
    pose_code: 32
    noise: 8
    pairs: 8
    encoder_stage: {steps: 100, rate: 0.002}
    generator_stage: {steps: 200, rate: 0.003, discriminator_rates: [0.0003, 0.003]}
    joint_stage: {steps: 300, rate: 0.002, discriminator_rates: [0.0003, 0.001]}
