# mvn -DskipTests package && docker build -f src/main/docker/Dockerfile -t smelter:0.1.0 .
FROM eclipse-temurin:25-jre-noble AS unpacked
ARG TARGETARCH
COPY target/smelter-*.tar.gz /tmp/smelter.tar.gz
RUN mkdir /opt/smelter \
 && tar -xzf /tmp/smelter.tar.gz -C /opt/smelter --strip-components=1 --no-same-owner \
 && find /opt/smelter/app/lib -name 'libduckdb_java.so_*' ! -name "*_linux_${TARGETARCH:?}" -delete

FROM eclipse-temurin:25-jre-noble
# The chart's CronJobs call the service with curl.
RUN apt-get update && apt-get install -y --no-install-recommends curl && rm -rf /var/lib/apt/lists/*
COPY --from=unpacked /opt/smelter /opt/smelter
COPY --chmod=755 src/main/docker/entrypoint /opt/smelter/bin/entrypoint
# The first start prepares the shared classes, which a read-only container could not keep.
# The warehouse's folder belongs to group 0 too, for clusters that choose the user themselves.
RUN useradd --uid 10001 --user-group --no-create-home --home-dir /tmp smelter \
 && install -d -o 10001 -g 0 -m 770 /warehouse \
 && mkdir /project /data \
 && ln -s /opt/smelter/bin/smelter /usr/local/bin/smelter \
 && smelter --help >/dev/null

ENV SMELTER_PROJECT=/project \
    SMELTER_DATA=/data \
    SMELTER_WAREHOUSE=/warehouse/warehouse.duckdb \
    SMELTER_HOST=0.0.0.0
USER 10001:10001
WORKDIR /tmp
EXPOSE 8080
ENTRYPOINT ["/opt/smelter/bin/entrypoint"]
CMD ["serve"]
