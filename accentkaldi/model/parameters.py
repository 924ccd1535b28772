"""The values that were tuned. docs/model.md says on which speakers."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Parameters:
    # The projection. An extractor brings its own.
    axes: int = 128
    context_damping: float = 0.5  # the weight of the contexts' covariance, beside 1 for no bias
    augmentation_damping: float = 1.5  # likewise, of what the augmentations move
    whitening_power: float = 0.25  # of an axis's variance, by which it is divided
    cepstral_damping: float = 1.0  # of what the augmentations move, beside the speakers' covariance
    degradation_penalty: float = 0.1

    # The phones' contexts
    context_prior: float = 5  # the prior count, in tokens, of a context with no effect
    context_speakers: int = 3  # who must share it; with fewer, its effect would be their accent

    # The factor model
    factors: int = 64  # and so the length of an embedding
    tokens_a_factor: float = 400  # so less speech gives fewer factors
    token_correlation: float = 0.05  # between one speaker's tokens of a phone, beside their accent
    design_effect: float = 3  # so many tokens tell as much as one independent token
    relevance: float = 400  # the prior count, in speakers, of an extractor's factors

    # The filter for poor recordings
    room_weight: float = 4  # of the augmentations' covariance, beside 1 for the speakers'
    room_loading: float = 1.5  # of the speakers' mean variance, added in every direction

    # Strength
    whitening_prior: float = 5000  # the prior count, in tokens, of a diagonal covariance
    accent_power: float = 4  # of the ratio of everyone's variance to the reference speakers'
    accent_weight: float = 1.0  # beside 1 for a token's plain distance
    mispronunciation: float = 0.5  # the weight of token distances, for a strong accent in new words
    refinement: float = 1.5  # the weight of what a corpus adds to an extractor's strength
    speakers_to_refine: int = 20  # with fewer, an extractor's strength is kept as it is

    # Distances
    trust_speakers: float = 60  # when the factors have heard so many, they count for half
    passage_share: float = 0.6  # of the accent vector at most, where words can be compared
    strength_power: float = 1.1
    least_strength: float = 0.3  # the mean is 1; with 0, typical speakers would shrink to a point
    tempo_power: float = 0.6

    # Learning from transcripts
    word_penalty: float = 0.03
    kernel_width: float = 16  # times a typical pair's squared distance
    other_words: float = 0.25  # the weight of all words together, beside 1 for the word itself
    form_weight: float = 2.0  # in the improved profiles, beside 1 for the spread
    sound_weight: float = 1.0

    # The back end
    within_loading: float = 0.05  # of the mean variance within an accent, added in every direction
    prior_accents: float = 4  # the prior count of accents that differ in every direction alike
    variance_slope: float = 20  # of the variance within an accent, on a vector's posterior variance
    new_words_variance: float = 0.3  # the posterior variance that wholly new words are worth
    degrees_of_freedom: float = 30  # of the Student's t by which speech lies about its accent
    stranger_odds: float = 15  # at most, of an accent that is not named against one that is
    members_turned_away: float = 0.01  # the share of an accent's own that may be called strangers

    # Groups in a passage
    group_penalty: float = 0.2  # of the regression on words
    group_size_power: float = 0.4

    # These two are the user's options of the same names
    clusters: int | None = None
    seed: int = 0


DEFAULTS = Parameters()
