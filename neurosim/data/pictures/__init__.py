"""Pictures: their pixels, their copies, their augmentation, and drawing new ones."""
