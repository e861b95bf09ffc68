# mlgrader and JupyterLab, for a course that is mounted at /course. docs/computers.md shows the commands.
ARG BASE=debian:bookworm-slim
FROM ${BASE}

RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates libseccomp2 python3 python3-venv \
    && rm -rf /var/lib/apt/lists/*

COPY . /tmp/mlgrader
RUN python3 -m venv /opt/mlgrader \
    && /opt/mlgrader/bin/pip install --no-cache-dir --constraint /tmp/mlgrader/constraints.txt /tmp/mlgrader \
    && rm -rf /tmp/mlgrader \
    && mkdir --mode 1777 /home/course

# The home is anyone's, so that the container can run as the owner of the mounted course.
ENV PATH=/opt/mlgrader/bin:$PATH HOME=/home/course LANG=C.UTF-8
WORKDIR /course
EXPOSE 8888
CMD ["jupyter", "lab", "--ip=0.0.0.0", "--no-browser", "--allow-root"]
