"""What leaves a workbook: an animation, the weights, predictions, a handout."""
