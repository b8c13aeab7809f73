extends: sample
data: MOT17's seven training videos, in the supplement's three folds, with the public Faster R-CNN detections.

settings:
  data:
    folders:
      MOT17-04: MOT17/train/MOT17-04-FRCNN
      MOT17-05: MOT17/train/MOT17-05-FRCNN
      MOT17-10: MOT17/train/MOT17-10-FRCNN
    folds:
      - {train: [MOT17-02, MOT17-09, MOT17-11, MOT17-13], evaluate: [MOT17-04, MOT17-05, MOT17-10]}
      - {train: [MOT17-02, MOT17-04, MOT17-05, MOT17-10], evaluate: [MOT17-09, MOT17-11, MOT17-13]}
      - {train: [MOT17-05, MOT17-09, MOT17-10, MOT17-13], evaluate: [MOT17-02, MOT17-04, MOT17-11]}
