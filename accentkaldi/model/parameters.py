"""The values that were tuned. docs/model.md says on which speakers."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Parameters:
    # The projection. An extractor brings its own.
    axes: int = 80
    context_damping: float = 1.5  # the weight of the contexts' covariance in the nuisance
    augmentation_damping: float = 4  # likewise, of what the augmentations move
    lda_power: float = 0.25  # for MFCCs: of an axis's eigenvalue, by which it is scaled
    degradation_penalty: float = 0.1  # of the regression that measures a poor recording

    # The phones' contexts
    context_prior: float = 5  # the prior count, in tokens, of a context with no effect
    context_speakers: int = 3  # who must share it; with fewer, its effect would be their accent
    word_variance: float = 0.6  # the share of a token's variance that the rest of its word has too

    # The factor model
    factors: int = 64  # and so the length of an embedding
    tokens_a_factor: float = 400  # so less speech gives fewer factors
    token_correlation: float = 0.05  # between one speaker's tokens of a phone, beside their accent
    design_effect: float = 3  # so many tokens tell as much as one independent token
    pitch_over_chance: float = 1.3  # the least variance of a slope on pitch, as a ratio to chance's
    relevance: float = 400  # the prior count, in speakers, of an extractor's factors

    # Strength
    whitening_prior: float = 5000  # the prior count, in tokens, of a diagonal covariance
    accent_power: float = 4  # of the ratio of everyone's variance to the reference speakers'
    accent_weight: float = 0.25  # of the distance along the accents' axes, beside 1 for the plain
    saturation: float = 1.5  # times the standard's distance along them, where it levels off

    # Distances
    vector_share: float = 0.4  # of the accent vector, beside the words or phones

    # Learning from transcripts
    word_penalty: float = 0.03  # of the kernel ridge regression
    kernel_width: float = 16  # times a typical pair's squared distance
    other_words: float = 0.25  # the weight of all words together, beside 1 for the word itself
    form_weight: float = 2.0  # in the improved profiles, beside 1 for the spread

    # The back end
    within_loading: float = 0.05  # of the mean variance within an accent, added in every direction
    prior_accents: float = 4  # the prior count of accents that differ in every direction alike
    variance_slope: float = 20  # of the variance within an accent, on a vector's posterior variance
    degrees_of_freedom: float = 30  # of the Student's t by which speech lies about its accent
    stranger_odds: float = 15  # at most, of an accent that is not named against one that is
    members_turned_away: float = 0.01  # the share of an accent's own that may be called strangers

    # Groups in a passage
    group_penalty: float = 0.2  # of the regression on words

    # These two are the user's options of the same names
    clusters: int | None = None
    seed: int = 0


DEFAULTS = Parameters()
