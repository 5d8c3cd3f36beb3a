"""See-through marks: estimate one from the pictures that bear it, find where it lies, and undo the blend."""
