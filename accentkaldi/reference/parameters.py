"""The values that were tuned. docs/speaker-map.md says on which speakers."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Parameters:
    # The accent space
    axes: int = 128
    context_prior: float = 5  # tokens' worth of belief that a phone's context has no effect

    # What the degraded copies teach
    damping: float = 0.25  # the power of their variance by which a direction is divided
    damping_floor: float = 0.1  # of their mean variance, added in every direction
    cepstral_damping: float = 1.0  # the weight of their covariance beside the speakers' own
    room_weight: float = 4  # of their covariance in one unit, beside the speakers' own
    room_prior: float = 1.5  # of the speakers' mean variance, added in every direction
    wear_penalty: float = 0.3

    # The patterns that recur between speakers
    most_factors: int = 40
    speakers_a_factor: int = 8
    factor_share: float = 0.15  # of each word's direction
    strength_power: float = 1.1
    least_strength: float = 0.3  # the mean is 1; with 0, typical speakers would shrink to a point
    tempo_power: float = 0.6

    # Accent strength
    whitening_prior: float = 5000  # tokens' worth of belief that the dimensions are independent
    accent_power: float = 1.0  # of the ratio of everyone's variance to the reference speakers'

    # Learning from transcripts
    word_penalty: float = 0.03
    kernel_width: float = 16  # times a typical pair's squared distance
    other_words: float = 0.25  # the weight of all words together, beside 1 for the word itself
    form_weight: float = 2.0  # in the improved profiles, beside 1 for the spread
    sound_weight: float = 0.2

    # Predicting groups
    group_penalty: float = 0.2
    group_size_power: float = 0.4
    nearest_members: int = 5  # of a group, by whom a speaker is like or unlike it
    members_turned_away: float = 0.05  # the share of a group's own that is found unlike it

    # Speech with other words than the landmarks'
    phone_whitening_floor: float = 1.0  # of the mean variance
    shift_weight: float = 10  # of the copies' shifts, beside the tokens' own spread
    shared_weight: float = 1.0  # of a speaker's mean over all phones, added to each phone again
    strength_penalty: float = 3  # times the mean variance of the speakers' means
    excess_weight: float = 0.3  # of the strength that unclear phones alone would give
    position_penalty: float = 0.2

    # Embeddings
    embedding_length: int = 64

    # These two are the user's options of the same names
    clusters: int | None = None
    seed: int = 0


DEFAULTS = Parameters()
