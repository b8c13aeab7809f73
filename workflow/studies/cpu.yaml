extends: sample

settings:
  data:
    folders:
      MOT17-04: MOT17/train/MOT17-04-FRCNN
      MOT17-05: MOT17/train/MOT17-05-FRCNN
      MOT17-10: MOT17/train/MOT17-10-FRCNN
    splits:
      folds:
        description: MOT17's seven training videos, in the supplement's three folds, with the public Faster R-CNN
          detections.
        folds:
          - {train: [MOT17-02, MOT17-09, MOT17-11, MOT17-13], evaluate: [MOT17-04, MOT17-05, MOT17-10]}
          - {train: [MOT17-02, MOT17-04, MOT17-05, MOT17-10], evaluate: [MOT17-09, MOT17-11, MOT17-13]}
          - {train: [MOT17-05, MOT17-09, MOT17-10, MOT17-13], evaluate: [MOT17-02, MOT17-04, MOT17-11]}
      halves:
        description: MOT17's seven training videos, trained on their first halves and evaluated on their second, with
          the public Faster R-CNN detections.
        folds: [{train: &all [MOT17-02, MOT17-04, MOT17-05, MOT17-09, MOT17-10, MOT17-11, MOT17-13], evaluate: *all}]
        detections: null
