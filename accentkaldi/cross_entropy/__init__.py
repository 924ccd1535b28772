"""Ghorshi, Vaseghi and Yan, "Cross Entropy Information Metric for Quantification and Cluster
Analysis of Accents". Start at `stage.py`, which is the stage `groups` of a run.

Equations 1 to 4, cross entropy         ../metrics/cross_entropy.py
Section 2.1, between single speakers    speakers.py
The groups' phone HMMs                  group_lexicons.py, aligned_frames.py, group_models.py
Equation 5, inter less intra            compared_phones.py, distances.py, rankings.py
Equations 6 and 7, the trees            trees.py
Tables 3 and 4, mismatched models       mismatch.py, phone_loop.py, error_rates.py
Between two systems of a lab's own      compare.py
"""
