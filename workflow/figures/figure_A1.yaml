title: "U2MOT, Figure A1: energy against δ"
kind: separation
caption: Associations of true boxes in neighbouring frames of the held-out videos, by the embeddings of Table A3's
  +TGA. Distributions and curves pool all seeds and folds. AUROC, in percent, is the mean over them, with its 95 %
  interval. The paper publishes no values for this figure.
