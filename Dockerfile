ARG BASE=python:3.13-slim

FROM ${BASE} AS build
RUN python3 -m venv /opt/gaintree
COPY requirements/runtime.txt /source/
RUN /opt/gaintree/bin/pip install --no-cache-dir --no-deps --requirement /source/runtime.txt
COPY . /source
RUN /opt/gaintree/bin/pip install --no-cache-dir --no-deps /source

FROM ${BASE}
RUN useradd --uid 10001 --create-home gaintree && install -d -o gaintree /data
COPY --from=build /opt/gaintree /opt/gaintree
ENV PATH=/opt/gaintree/bin:$PATH PYTHONUNBUFFERED=1
USER 10001
WORKDIR /data
# The install is read-only to this user, so the compiled kernels go to its own cache folder.
RUN python -m gaintree.library.warming
VOLUME /data
EXPOSE 8000
HEALTHCHECK --interval=10s --timeout=5s --start-period=40s \
    CMD ["python", "-c", "import urllib.request as r; r.build_opener(r.ProxyHandler({})).open('http://127.0.0.1:8000/health/ready')"]
CMD ["gaintree", "serve", "--host", "0.0.0.0"]
