"""Minematsu et al., "Speaker-basis Accent Clustering Using Invariant Structure Analysis and the
Speech Accent Archive". A run has two stages of it: `structure_stage.py` and `svr_stage.py`.

Equations 3 and 4, structures           ../metrics/structure.py, structure_stage.py
Section 4, the transcript distance      ../metrics/transcript_distance.py, ipa_words.py
  its distances between phones          ../metrics/phone_distances.py, ipa_phones.py
  its map, with no audio                transcript_map.py
The baselines, from phonemes            ipa_words.py, word_recogniser.py, phoneme_recognition.py
Section 6, the SVR                      ../metrics/pair_features.py, svr.py, pair_prediction.py
Figures 13 to 16                        sweep.py, figures.py
"""
