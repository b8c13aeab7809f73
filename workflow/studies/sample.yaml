format: 1
model: ImageNet MobileNetV3-Large, frozen, at 960×544, and a map of colour, under a separable ReID head of 512 dimensions.
deviations:
  - The backbone is frozen and small, and no detector is trained. The paper trains YOLOX-X with the ReID head.
  - The head is not the paper's, which hardly learns on frozen maps. It is still read at the box centre.
  - Training takes 300 steps of AdamW (150 on half videos), with 256 negatives and a momentum of 0.9. An image's other queries are not
    negatives, and the last weights are evaluated, not their moving average.
  - Warps, TGA's too, move the places where cached maps are read, and not pixels. The random scale is 0.8 to 1.25,
    not 0.1 to 2. There is no mosaic, mixup or colour jitter.
  - The given detections come from detectors that saw some of these videos. That favours no row, but lifts them all.
    The score thresholds are the paper's, and were not calibrated for them.
  - The model was developed on MOT17-02, 09, 11 and 13, the first fold's training videos, which the other two folds
    hold out.

settings:
  data:
    folders:
      MOT17-02: MOT17/train/MOT17-02-FRCNN
      MOT17-09: MOT17/train/MOT17-09-FRCNN
      MOT17-11: MOT17/train/MOT17-11-FRCNN
      MOT17-13: MOT17/train/MOT17-13-FRCNN
      MOT20-01: MOT20/train/MOT20-01
      ETH-Sunnyday: MOT15/train/ETH-Sunnyday
      PETS09-S2L1: MOT15/train/PETS09-S2L1
    splits:
      folds:
        description: The supplement's three folds, with MOT20-01, ETH-Sunnyday and PETS09-S2L1 standing in for MOT17-04,
          05 and 10. Detections come from each video's det.txt, and are the same for every row.
        folds:
          - {train: [MOT17-02, MOT17-09, MOT17-11, MOT17-13], evaluate: [MOT20-01, ETH-Sunnyday, PETS09-S2L1]}
          - {train: [MOT17-02, MOT20-01, ETH-Sunnyday, PETS09-S2L1], evaluate: [MOT17-09, MOT17-11, MOT17-13]}
          - {train: [ETH-Sunnyday, MOT17-09, PETS09-S2L1, MOT17-13], evaluate: [MOT17-02, MOT20-01, MOT17-11]}
      development:
        description: The first fold's training videos, MOT17-02 and 11 against MOT17-09 and 13, both ways.
        folds:
          - {train: [MOT17-02, MOT17-11], evaluate: [MOT17-09, MOT17-13]}
          - {train: [MOT17-09, MOT17-13], evaluate: [MOT17-02, MOT17-11]}
      halves:
        description: MOT17-02, 09, 11 and 13, trained on their first halves and evaluated on their second, with the
          detections of ByteTrack's YOLOX-X.
        folds: [{train: &four [MOT17-02, MOT17-09, MOT17-11, MOT17-13], evaluate: *four}]
        halves: true
        detections: detections/MOT17-yolox-x
      classes:
        description: MOT17-13 and 02, whose annotations include cars, bicycles and motorbikes.
        folds: [{train: [MOT17-09], evaluate: [MOT17-13, MOT17-02]}]
  backbone: {name: mobilenetv3_large_100.ra_in1k, layers: [blocks.2, blocks.4, blocks.5], input_size: [960, 544]}
  head:
    kind: separable
    branches:
      - {map: colour, grid: [3, 5], cell: 8, patterns: 1, channels: 32}
      - {map: colour, grid: [3, 5], cell: 16, patterns: 2, channels: 32}
      - {map: stride8, grid: [3, 5], cell: 8, patterns: 1, channels: 40}
      - {map: stride8, grid: [3, 5], cell: 16, patterns: 2, channels: 40}
      - {map: stride8, grid: [3, 5], cell: 32, patterns: 2, channels: 32}
      - {map: stride8, grid: [3, 5], cell: 64, patterns: 2, channels: 20}
      - {map: stride16, grid: [3, 3], cell: 16, patterns: 1, channels: 64}
      - {map: stride16, grid: [3, 3], cell: 32, patterns: 1, channels: 64}
      - {map: stride32, grid: [3, 3], cell: 32, patterns: 1, channels: 64}
  training:
    epochs: 10
    final_epochs: 1
    steps_per_epoch: 30
    learning_rate: 0.007
    augmentation: {scale: [0.8, 1.25]}
    loss: {negatives: 256, queue: 4096, momentum: 0.9, query_negatives: false}
  fd_gan:
    crop: [32, 64]
    width: 16
    feature: 128
    pose_code: 128
    noise: 32
    pairs: 8
    encoder_stage: {steps: 300, rate: 0.002}
    generator_stage: {steps: 500, rate: 0.003, discriminator_rates: [0.0003, 0.003]}
    joint_stage: {steps: 700, rate: 0.001, discriminator_rates: [0.0003, 0.001]}

split_settings:
  halves: {training: {steps_per_epoch: 15}} # half the frames, so as many passes over them
