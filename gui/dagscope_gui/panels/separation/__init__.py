"""The Separation tab."""
