#!/usr/bin/env bash
# Four tiny systems by Kaldi's own programs, laid out as its recipes leave them.
# Beside each go Kaldi's features (feats.ark) and its alignment of them (phones.ctm).
set -euo pipefail
mkdir -p exp/{mono,tri,lda,sat}

reestimate() { # system, features, Gaussians; the alignment is ali.ark
  gmm-acc-stats-ali "$1/final.mdl" "ark:$2" ark:ali.ark stats
  gmm-est --min-gaussian-occupancy=3 --mix-up="$3" --write-occs="$1/final.occs" \
    "$1/final.mdl" stats "$1/final.mdl"
}

compile() {
  compile-train-graphs "$1/tree" "$1/final.mdl" data/lang/L.fst ark:text.int ark:graphs.ark
}

align() { # system, features
  gmm-align-compiled --acoustic-scale=0.1 --self-loop-scale=0.1 --beam=15 --retry-beam=200 \
    "$1/final.mdl" ark:graphs.ark "ark:$2" ark:ali.ark
  ali-to-phones --ctm-output "$1/final.mdl" ark:ali.ark "$1/phones.ctm"
}

triphones() { # system, features, the system that made the alignment
  acc-tree-stats --ci-phones=1:2 "$3/final.mdl" "ark:$2" ark:ali.ark tree.stats
  compile-questions data/lang/topo sets.int questions
  sed 's/^/shared split /' sets.int >roots.int
  build-tree --max-leaves=200 tree.stats roots.int questions data/lang/topo "$1/tree"
  gmm-init-model "$1/tree" tree.stats data/lang/topo "$1/final.mdl"
  convert-ali "$3/final.mdl" "$1/final.mdl" "$1/tree" ark:ali.ark ark:converted.ark
  mv converted.ark ali.ark
  reestimate "$1" "$2" 0
  compile "$1"
}

posteriors() {
  ali-to-post ark:ali.ark ark:- | weight-silence-post 0 1:2 "$1/final.mdl" ark:- ark:post.ark
}

compute-mfcc-feats --config=conf/mfcc.conf scp:wav.scp ark:mfcc.ark
compute-cmvn-stats ark:mfcc.ark ark:cmvn.ark
apply-cmvn ark:cmvn.ark ark:mfcc.ark ark:centred.ark

echo >exp/mono/cmvn_opts
add-deltas ark:centred.ark ark:exp/mono/feats.ark
gmm-init-mono --shared-phones=sets.int --train-feats=ark:exp/mono/feats.ark data/lang/topo 30 \
  exp/mono/final.mdl exp/mono/tree
compile exp/mono
align-equal-compiled ark:graphs.ark ark:exp/mono/feats.ark ark:ali.ark
for gaussians in 0 0 0 0 0 0 0 0 150 150; do
  reestimate exp/mono exp/mono/feats.ark "$gaussians"
  align exp/mono exp/mono/feats.ark
done

echo --norm-vars=true >exp/tri/cmvn_opts
echo --delta-order=1 --delta-window=3 >exp/tri/delta_opts
apply-cmvn --norm-vars=true ark:cmvn.ark ark:mfcc.ark ark:- |
  add-deltas --delta-order=1 --delta-window=3 ark:- ark:exp/tri/feats.ark
triphones exp/tri exp/tri/feats.ark exp/mono
align exp/tri exp/tri/feats.ark

echo --left-context=3 --right-context=2 >exp/lda/splice_opts
splice-feats --left-context=3 --right-context=2 ark:centred.ark ark:spliced.ark
posteriors exp/tri
acc-lda exp/tri/final.mdl ark:spliced.ark ark:post.ark lda.stats
est-lda --dim=20 lda.mat lda.stats
transform-feats lda.mat ark:spliced.ark ark:projected.ark
triphones exp/lda projected.ark exp/tri
posteriors exp/lda
gmm-acc-mllt exp/lda/final.mdl ark:projected.ark ark:post.ark mllt.stats
est-mllt mllt.mat mllt.stats
gmm-transform-means mllt.mat exp/lda/final.mdl exp/lda/final.mdl
compose-transforms mllt.mat lda.mat exp/lda/final.mat
transform-feats exp/lda/final.mat ark:spliced.ark ark:exp/lda/feats.ark
reestimate exp/lda exp/lda/feats.ark 0
align exp/lda exp/lda/feats.ark

# The adapted features are shifted as well, so that final.mdl is of no use without fMLLR.
cp exp/lda/{splice_opts,final.mat,final.mdl,tree,feats.ark} exp/sat
posteriors exp/sat
gmm-est-fmllr exp/sat/final.mdl ark:exp/sat/feats.ark ark:post.ark ark:fmllr.ark
echo "[ $(printf -- '-8 %.0s' {1..20}) 1
$(printf '1 %.0s' {1..20}) 0 ]" >shift.mat
transform-feats ark:fmllr.ark ark:exp/sat/feats.ark ark:- | apply-cmvn shift.mat ark:- ark:adapted.ark
reestimate exp/sat adapted.ark 0
ali-to-post ark:ali.ark ark:- |
  gmm-acc-stats-twofeats exp/sat/final.mdl ark:adapted.ark ark:exp/sat/feats.ark ark:- stats
gmm-est --min-gaussian-occupancy=3 --remove-low-count-gaussians=false \
  exp/sat/final.mdl stats exp/sat/final.alimdl
align exp/sat adapted.ark
