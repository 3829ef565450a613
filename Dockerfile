FROM python:3.14-slim AS build

# The CPU's build of torch is several gigabytes smaller. docker-compose.yml names PyPI's for GPU workers.
ARG TORCH_INDEX=https://download.pytorch.org/whl/cpu
ENV PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1
WORKDIR /source
COPY requirements.txt .
RUN python -m venv /opt/readscale \
    && /opt/readscale/bin/pip install --index-url "$TORCH_INDEX" "$(grep '^torch==' requirements.txt)"
COPY . .
# As constraints, the lock pins the versions and brings none of the developers' tools.
RUN /opt/readscale/bin/pip install --constraint requirements.txt .

FROM python:3.14-slim

RUN useradd --create-home --uid 10001 readscale \
    && install -d -o readscale -g readscale -m 700 /var/lib/readscale /var/cache/readscale
COPY --from=build /opt/readscale /opt/readscale
ENV PATH=/opt/readscale/bin:$PATH \
    PYTHONUNBUFFERED=1 \
    READSCALE_HOME=/var/lib/readscale \
    READSCALE_CACHE=/var/cache/readscale \
    HF_HOME=/var/cache/readscale/huggingface
USER 10001
WORKDIR /var/lib/readscale
VOLUME ["/var/lib/readscale", "/var/cache/readscale"]
EXPOSE 8000
CMD ["readscale", "serve", "--host", "0.0.0.0"]
