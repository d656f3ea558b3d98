"""What xlnet trains itself, in the reference: to choose a table's settings, or to pretrain."""
