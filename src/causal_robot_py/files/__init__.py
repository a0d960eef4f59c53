"""Reading the files that users write and those that ship with the package."""
