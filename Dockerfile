# docker build --tag dhyan .
# docker build --tag dhyan:cuda --target cuda .

# Any image whose python3 is 3.11 or newer and has venv. The CUDA target takes its libraries from
# PyPI, and its driver from the host.
ARG BASE_IMAGE=docker.io/library/python:3.12-slim-bookworm

FROM ${BASE_IMAGE} AS cpu-packages
WORKDIR /source
COPY . .
RUN python3 -m venv /opt/dhyan \
    && /opt/dhyan/bin/pip install --no-cache-dir '.[otel]'

# The two onnxruntime wheels overwrite each other, so one has to go first.
FROM cpu-packages AS cuda-packages
RUN /opt/dhyan/bin/pip uninstall --yes onnxruntime \
    && /opt/dhyan/bin/pip install --no-cache-dir 'onnxruntime-gpu[cuda,cudnn]~=1.30'

FROM ${BASE_IMAGE} AS runtime
LABEL org.opencontainers.image.title="Dhyan" \
      org.opencontainers.image.description="Translation over gRPC, with its attention" \
      org.opencontainers.image.licenses="MIT AND CC-BY-SA-4.0"
ENV PATH=/opt/dhyan/bin:$PATH \
    DHYAN_LISTEN=0.0.0.0:50051 \
    DHYAN_HEALTH_LISTEN=0.0.0.0:50052 \
    DHYAN_METRICS_LISTEN=0.0.0.0:9464
EXPOSE 50051 50052 9464
# A number, since Kubernetes cannot tell whether a name is root.
USER 65532:65532
HEALTHCHECK CMD ["dhyan", "health", "--server=127.0.0.1:50052", "--service=liveness"]
ENTRYPOINT ["dhyan-server"]

FROM runtime AS cuda
COPY --from=cuda-packages /opt/dhyan /opt/dhyan
ENV DHYAN_DEVICE=cuda \
    NVIDIA_DRIVER_CAPABILITIES=compute,utility

FROM runtime AS cpu
COPY --from=cpu-packages /opt/dhyan /opt/dhyan
