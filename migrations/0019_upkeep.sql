-- No query compares these values whole, so statistics on them plan nothing. Sorting them would take most of each
-- ANALYZE, which runs every minute in a large fleet.
ALTER TABLE clusters ALTER status SET STATISTICS 0, ALTER forbidden_until SET STATISTICS 0;
ALTER TABLE collector_totals ALTER totals SET STATISTICS 0;
ALTER TABLE findings ALTER report SET STATISTICS 0, ALTER owner SET STATISTICS 0, ALTER confirmed SET STATISTICS 0;
ALTER TABLE audit ALTER detail SET STATISTICS 0;

-- So that the totals of a namespace that is long gone can be pruned.
ALTER TABLE retention_counts ADD COLUMN counted_at timestamptz NOT NULL DEFAULT now();
