"""Puts GPU code that is compiled here into AMD's wheel of TensorFlow. See docs/frameworks.md."""
