# The context is the repository's root: docker build --file deploy/Dockerfile .

FROM python:3.11-slim AS build
ENV UV_COMPILE_BYTECODE=1 UV_NO_CACHE=1 UV_PYTHON_DOWNLOADS=never VIRTUAL_ENV=/opt/greenroom
WORKDIR /src

# The dependencies have a layer of their own, which outlasts changes to the source.
COPY pyproject.toml constraints.txt ./
RUN pip install --quiet --no-cache-dir --constraint constraints.txt uv \
    && uv venv --quiet /opt/greenroom \
    && uv pip install --quiet --constraint constraints.txt --requirement pyproject.toml --extra examples

COPY . .
RUN uv pip install --quiet --no-deps --build-constraint constraints.txt . \
    && /opt/greenroom/bin/greenroom init /opt/demo/acme --example acme \
    && install -m 644 deploy/rehearse.py /opt/demo \
    && python -m compileall -q /opt/demo/acme \
    && mkdir -p /var/lib/greenroom


FROM python:3.11-slim
# The base image has no bytecode for the standard library, and a rehearsal starts Python again for every run.
RUN python -m compileall -q -x site-packages /usr/local/lib
COPY --from=build /opt /opt
# A new volume takes its owner from this folder. 65534 is the base image's `nobody`.
COPY --from=build --chown=65534:65534 /var/lib/greenroom /var/lib/greenroom

# Stripe's SDK keeps a file in $HOME, which `nobody` lacks.
ENV HOME=/tmp
ENV PATH=/opt/greenroom/bin:$PATH GREENROOM_HOME=/var/lib/greenroom GREENROOM_HOST=0.0.0.0
USER 65534:65534
WORKDIR /var/lib/greenroom
EXPOSE 8700 8701 8725
CMD ["greenroom", "serve"]
