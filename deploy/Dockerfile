# From the repository's root:
#   docker build -f deploy/Dockerfile -t textocr-workbench:cpu .
#   docker build -f deploy/Dockerfile -t textocr-workbench:cuda --build-arg DEVICE=cuda .
# PyPI's torch brings CUDA's libraries and the host brings the driver, so one base serves both.
FROM python:3.12-slim-trixie

ARG DEVICE=cpu
WORKDIR /opt/textocr
COPY . .
# Any command makes ./run install first. What only the installers need is then removed.
RUN TEXTOCR_DEVICE="$DEVICE" XDG_CACHE_HOME="$PWD/.cache" npm_config_cache="$PWD/.cache/npm" ./run --help \
    && rm -rf .cache frontend/node_modules
RUN useradd --uid 1000 --create-home textocr && install -d -o textocr -m 700 /data

# LD_PRELOAD is as ./run sets it: PyPI's torch would load the system's older C++ library.
ENV PATH=/opt/textocr/.runtime/env/bin:$PATH \
    LD_PRELOAD=libstdc++.so.6 \
    NVIDIA_DRIVER_CAPABILITIES=compute,utility \
    TEXTOCR_HOME=/data \
    HF_HOME=/data/huggingface \
    TEXTOCR_LOG_FORMAT=json
USER 1000
VOLUME /data
EXPOSE 8000
ENTRYPOINT ["textocr"]
CMD ["web", "--host", "0.0.0.0"]
