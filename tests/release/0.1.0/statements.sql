-- Every SQL function of release 0.1.0, with its arguments by position and by name.
.headers on
.separator ,
SELECT * FROM trajdb_topk('music-01');
SELECT * FROM trajdb_topk('music-01', 2, 'sts', 0.3, '2km');
SELECT * FROM trajdb_topk('music-01', NULL, 'lcss', NULL, NULL, 500, 0.9);
SELECT * FROM trajdb_topk WHERE for_id IN ('art-01', 'food-01') AND k = 1 AND measure = 'frechet';
SELECT * FROM trajdb_topk WHERE k = 1 AND alpha = 1 AND max_dist = 800;
SELECT * FROM trajdb_topk('music-01') WHERE threshold = 0.9 AND measure = 'edr' AND eps = '1km';
-- A condition on a result column applies after k.
SELECT * FROM trajdb_topk('music-01', 2) WHERE score < 1 AND rank > 1;
SELECT count(*) FROM trajdb_topk(NULL);
SELECT * FROM trajdb_join(0.5);
SELECT * FROM trajdb_join(0.2, 'sts', 1, '1km', NULL, 3);
SELECT * FROM trajdb_join(0.9, 'lcss') WHERE eps = '500m';
SELECT * FROM trajdb_join WHERE k = 2 AND measure = 'dtw';
SELECT rowid, * FROM trajdb_points('music-30');
SELECT count(*) FROM trajdb_points;
SELECT trajdb_score('music-01', 'music-30') AS usual, trajdb_score('music-01', 'music-30', 'sts', 0.9, '3km') AS near,
       trajdb_score('music-01', 'art-01', 'edr', NULL, NULL, '1km') AS edits, trajdb_score(NULL, 'art-01') AS none;
SELECT * FROM stat_info ORDER BY id;
CREATE TABLE visitor (day TEXT PRIMARY KEY, country TEXT);
INSERT INTO visitor VALUES ('music-01', 'Japan'), ('music-30', 'Chile');
SELECT id, score, country FROM trajdb_topk('music-01', 3) LEFT JOIN visitor ON day = id;
SELECT day, id FROM visitor, trajdb_topk(day, 1, 'frechet') ORDER BY day;
