const CHECK_AFTER_MS = 10_000;

setTimeout(() => location.reload(), CHECK_AFTER_MS);
