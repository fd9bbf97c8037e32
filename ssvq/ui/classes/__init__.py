"""The Classes page: the list or tree of classes, and the views of one class."""
