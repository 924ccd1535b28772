# From the top of the checkout: docker build -f docker/Dockerfile -t accentkaldi .
ARG BASE=debian:bookworm-slim
FROM $BASE

RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates python3-pip \
    && rm -rf /var/lib/apt/lists/*

# The same set-up as run.sh's, in a layer of its own that other code changes leave cached.
ENV ACCENTKALDI_HOME=/opt/environment
WORKDIR /opt/accentkaldi
COPY environment.yml ./
COPY accentkaldi/__init__.py accentkaldi/errors.py accentkaldi/
COPY accentkaldi/setup accentkaldi/setup
# The user cannot write bytecode here, and without it every job would start slowly.
RUN bin=$(CONDA_OVERRIDE_CUDA="" python3 -m accentkaldi.setup) \
    && { "$bin/python" -m compileall -qq -j0 -x '/tests?/' "$bin"/../lib/python3.*/ || true; } \
    && ln -s "$bin" /opt/environment/bin

# The default models, so that no run needs a network. Anyone may add others beside them.
ENV HF_HOME=/opt/models
COPY accentkaldi/files.py accentkaldi/
COPY accentkaldi/neural accentkaldi/neural
RUN /opt/environment/bin/python -m accentkaldi.neural \
    && rm -rf "$HF_HOME/xet" /root/.cache && chmod -R a+rwX "$HF_HOME"

COPY LICENSE run.sh path.sh cmd.sh ./
COPY docker/LICENCES.md docker/
COPY conf conf
COPY local local
COPY recipes recipes
COPY accentkaldi accentkaldi
RUN /opt/environment/bin/python -m compileall -q accentkaldi

# Anyone may write to these, so `docker run --user` works with any id.
RUN useradd --uid 1000 accentkaldi \
    && install -d -m 1777 /home/accentkaldi /home/accentkaldi/.cache /work
ENV HOME=/home/accentkaldi USER=accentkaldi LANG=C.UTF-8 PYTHONPATH=/opt/accentkaldi \
    PATH=/opt/accentkaldi/local/bin:/opt/environment/bin:/usr/bin:/bin
USER 1000
WORKDIR /work
ENTRYPOINT ["/opt/accentkaldi/run.sh"]
