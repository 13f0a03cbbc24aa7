"""The dialogs of the tools."""
