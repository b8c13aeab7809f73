title: "U2MOT, Figure A7: tracks of several classes"
kind: classes
split: classes
settings: {embedding: none, tracker: {min_area: 1, max_aspect: 100}}
caption: U2MOT's tracker, by motion alone, with the annotated boxes as detections. No model takes part, so this shows
  the drawing and not how well a detector works. Tags give class and track id; frames are a second apart.
  In a crowd, a tag with no room is left out.
