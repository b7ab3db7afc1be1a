FROM python:3.11-slim-trixie

# torch.compile needs a C compiler. `backup` needs a pg_dump as new as the server.
RUN apt-get update \
    && apt-get install -y --no-install-recommends g++ postgresql-client-17 \
    && rm -rf /var/lib/apt/lists/*

COPY requirements.lock /src/
RUN pip install --no-cache-dir -r /src/requirements.lock
COPY . /src/
RUN pip install --no-cache-dir --no-deps /src

RUN useradd --create-home --uid 1000 pixeljury && install -d -o pixeljury -m 700 /data
USER pixeljury
WORKDIR /home/pixeljury
ENV PIXELJURY_HOME=/data HF_HOME=/data/downloads/huggingface PYTHONUNBUFFERED=1
EXPOSE 8000
CMD ["pixeljury", "serve", "--host", "0.0.0.0"]
