"""The accent model: tokens to residuals, and residuals to accent vectors and strength."""
