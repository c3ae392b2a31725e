ARG BASE=python:3.13-slim

FROM ${BASE} AS build
RUN python3 -m venv /opt/gaintree
COPY requirements/runtime.txt /source/
RUN /opt/gaintree/bin/pip install --no-cache-dir --no-deps --requirement /source/runtime.txt
COPY . /source
RUN /opt/gaintree/bin/pip install --no-cache-dir --no-deps /source

FROM ${BASE}
# A container that is given another user id is in the group root, which may therefore write /data.
RUN useradd --uid 10001 --create-home gaintree \
    && install -d -o gaintree -g root -m 775 /data && install -d -o gaintree /var/cache/gaintree
COPY --from=build /opt/gaintree /opt/gaintree
ENV PATH=/opt/gaintree/bin:$PATH PYTHONUNBUFFERED=1 NUMBA_CACHE_DIR=/var/cache/gaintree
USER 10001
WORKDIR /data
# Any user can read the compiled kernels, also when the image is read-only.
RUN python -m gaintree.library.warming
VOLUME /data
EXPOSE 8000
HEALTHCHECK --interval=10s --timeout=5s --start-period=40s \
    CMD ["python", "-c", "import urllib.request as r; r.build_opener(r.ProxyHandler({})).open('http://127.0.0.1:8000/health/ready')"]
CMD ["gaintree", "serve", "--host", "0.0.0.0"]
