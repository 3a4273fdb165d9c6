-- $1 live clusters, on three patches of each minor from 1.22 to 1.30.
INSERT INTO clusters (id, name, labels, simulated, enrolled_at, backlog_told, status, stale_at, observing_since)
SELECT md5(n::text)::uuid, 'cluster-' || n, jsonb_build_object('region', 'r' || n % 10), false, now() - interval '400 days', true,
       jsonb_build_object('kubernetes_version', format('v1.%s.%s', 22 + n % 9, 3 + n / 9 % 3), 'observing', true),
       now() + interval '1 day', now()
FROM generate_series(0, $1 - 1) n
