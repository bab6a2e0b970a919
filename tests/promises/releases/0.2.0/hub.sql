--
-- PostgreSQL database dump
--



SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;

--
-- Name: waypost_shop; Type: SCHEMA; Schema: -; Owner: -
--

CREATE SCHEMA waypost_shop;


--
-- Name: after(bigint, text, bigint, bigint); Type: FUNCTION; Schema: waypost_shop; Owner: -
--

CREATE FUNCTION waypost_shop.after(known bigint, place text, most bigint, most_bytes bigint) RETURNS TABLE(total bigint, next_place text, next_line text)
    LANGUAGE plpgsql STABLE
    SET search_path TO 'waypost_shop', 'pg_temp'
    SET lock_timeout TO '8000'
    SET enable_seqscan TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    SET jit TO 'off'
    AS $$
DECLARE
  start bigint := coalesce(nullif(split_part(place, ':', 1), ''), '0');
BEGIN
  PERFORM expect(known, place);
  RETURN QUERY
    SELECT last_seq, seq || ':' || mark, line FROM project LEFT JOIN (
      SELECT seq, mark, line, sum(octet_length(line)) OVER (ORDER BY seq) - coalesce(octet_length(line), 0) AS bytes
      FROM events WHERE seq > start AND seq <= start + most
    ) batch ON coalesce(bytes, 0) < most_bytes
    ORDER BY seq;
END $$;


--
-- Name: beat(bigint, text, text, text[], bigint[], text[], text[], bigint[], text[]); Type: FUNCTION; Schema: waypost_shop; Owner: -
--

CREATE FUNCTION waypost_shop.beat(known bigint, asker text, host text, tokens text[], leases bigint[], ended text[], names text[], stays bigint[], detail text[]) RETURNS void
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'waypost_shop', 'pg_temp'
    SET lock_timeout TO '8000'
    AS $$
DECLARE
  is_news boolean;
BEGIN
  PERFORM expect(known, '');
  INSERT INTO replicas (store, machine, role, seen) VALUES (asker, host, session_user, clock_timestamp())
  ON CONFLICT (store) DO UPDATE SET (machine, role, seen) = (host, excluded.role, excluded.seen);
  PERFORM FROM claims WHERE token = ANY (tokens || ended) ORDER BY task FOR UPDATE;
  DELETE FROM claims WHERE token = ANY (ended);
  UPDATE claims SET expires = in_ms(ms) FROM unnest(tokens, leases) AS renewed (token, ms)
  WHERE claims.token = renewed.token AND store = asker;
  is_news := ARRAY(SELECT name || details::text FROM agents WHERE store = asker ORDER BY 1)
    <> ARRAY(SELECT name || details FROM unnest(names, detail) AS a (name, details) ORDER BY 1);
  DELETE FROM agents WHERE store = asker AND name <> ALL (names);
  INSERT INTO agents (store, name, machine, details, expires)
  SELECT asker, name, host, details::json, in_ms(ms) FROM unnest(names, stays, detail) AS a (name, ms, details)
  ON CONFLICT (store, name) DO UPDATE SET (machine, details, expires) = (host, excluded.details, excluded.expires);
  -- Containers vanish without a word.
  DELETE FROM agents WHERE (store, name) IN (
    SELECT store, name FROM agents WHERE expires < now() - interval '1 day' FOR UPDATE SKIP LOCKED);
  DELETE FROM replicas WHERE store IN (
    SELECT store FROM replicas WHERE seen < now() - interval '30 days' FOR UPDATE SKIP LOCKED);
  IF is_news THEN
    PERFORM pg_notify('waypost_shop', 'presence');
  END IF;
END $$;


--
-- Name: blanked(text, json, integer); Type: FUNCTION; Schema: waypost_shop; Owner: -
--

CREATE FUNCTION waypost_shop.blanked(field text, value json, depth integer) RETURNS text
    LANGUAGE plpgsql IMMUTABLE
    SET search_path TO 'waypost_shop', 'pg_temp'
    SET lock_timeout TO '8000'
    AS $$
DECLARE
  name text := split_part(field, '/', 1);
  shape text := json_typeof(value);
BEGIN
  RETURN CASE
    WHEN name = ANY (ARRAY['anchor', 'contradicts', 'dismissed', 'merged_into', 'repeats', 'tasks']) OR (name = ANY (ARRAY['anchor', 'author', 'branch', 'claim', 'commit', 'grant', 'handed_off_by', 'holder', 'machine', 'parent', 'reserved_for', 'source', 'status', 'store', 'supersedes', 'target', 'target_kind', 'task', 'tasks', 'to', 'type', 'worktree']) AND shape = 'string') THEN value::text
    WHEN name = 'state' AND shape = 'object' AND depth < 4 THEN (
      SELECT '{' || coalesce(string_agg(to_json(k) || ':' || blanked(k, v, depth + 1), ',' ORDER BY n), '') || '}'
      FROM json_each(value) WITH ORDINALITY AS inside (k, v, n))
    WHEN shape IN ('array', 'object') AND name <> field THEN 'null'
    WHEN shape = 'array' THEN '[]'
    WHEN shape = 'object' THEN '{}'
    WHEN shape = 'string' AND value::text <> '""' THEN '"[redacted]"'
    ELSE value::text
  END;
END $$;


--
-- Name: claim(bigint, text, text, json, text[], boolean); Type: FUNCTION; Schema: waypost_shop; Owner: -
--

CREATE FUNCTION waypost_shop.claim(known bigint, place text, asker text, wanted json, ended text[], any_one boolean) RETURNS json
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'waypost_shop', 'pg_temp'
    SET lock_timeout TO '8000'
    AS $$
DECLARE
  asked record;
  standing json;
  next_fence bigint;
  tasks text[] := ARRAY(SELECT one->>'task' FROM json_array_elements(wanted) AS one);
BEGIN
  PERFORM FROM project FOR UPDATE;
  PERFORM expect(known, place);
  PERFORM FROM claims WHERE task = ANY (tasks) OR token = ANY (ended) ORDER BY task FOR UPDATE;
  DELETE FROM claims WHERE token = ANY (ended);
  SELECT json_agg(json_build_array(task, c.token, holder, machine, store, fence, ms_until(expires)))
  INTO standing
  FROM claims c JOIN json_to_recordset(wanted) AS a (task text, token text, over_token text, take boolean) USING (task)
  WHERE coalesce(expires > clock_timestamp(), true)
    AND NOT (c.token = a.token AND store = asker)
    AND NOT (c.token IS NOT DISTINCT FROM over_token AND (take OR store = asker));
  IF any_one THEN
    SELECT json_build_array(one), ARRAY[one->>'task'] INTO wanted, tasks
    FROM json_array_elements(wanted) WITH ORDINALITY AS a (one, rank)
    WHERE one->>'task' NOT IN (SELECT held->>0 FROM json_array_elements(standing) AS held)
    ORDER BY rank LIMIT 1;
  END IF;
  IF standing IS NOT NULL AND (wanted IS NULL OR NOT any_one) THEN
    RETURN json_build_array('{}'::json, standing);
  END IF;
  FOR asked IN SELECT * FROM json_to_recordset(wanted)
    AS a (task text, token text, holder text, machine text, lease_ms bigint, over_fence bigint)
  LOOP
    -- The server's clock keeps fences rising when a restore has put the counter back.
    UPDATE project
    SET last_fence = greatest(last_fence + 1, asked.over_fence + 1, -ms_until('epoch'))
    RETURNING last_fence INTO next_fence;
    INSERT INTO claims AS old (task, token, holder, machine, store, fence, expires)
    VALUES (asked.task, asked.token, asked.holder, asked.machine, asker, next_fence, in_ms(asked.lease_ms))
    ON CONFLICT (task) DO UPDATE SET
      (token, holder, machine, store, expires) = (asked.token, asked.holder, asked.machine, asker, excluded.expires),
      fence = CASE WHEN (old.token, old.store) = (asked.token, asker) AND old.fence > asked.over_fence
        THEN old.fence ELSE next_fence END;
  END LOOP;
  RETURN json_build_array(
    (SELECT coalesce(json_object_agg(task, fence), '{}') FROM claims WHERE task = ANY (tasks)),
    coalesce(standing, '[]'::json));
END $$;


--
-- Name: expect(bigint, text); Type: FUNCTION; Schema: waypost_shop; Owner: -
--

CREATE FUNCTION waypost_shop.expect(known bigint, place text) RETURNS void
    LANGUAGE plpgsql STABLE
    SET search_path TO 'waypost_shop', 'pg_temp'
    SET lock_timeout TO '8000'
    AS $$
BEGIN
  IF (SELECT version FROM project) > known THEN
    RAISE 'newer hub' USING ERRCODE = 'WP001';
  END IF;
  IF place <> '' AND NOT EXISTS (
    SELECT FROM events WHERE seq = split_part(place, ':', 1)::bigint AND mark = split_part(place, ':', 2)
  ) THEN
    RAISE 'rewound hub' USING ERRCODE = 'WP002';
  END IF;
END $$;


--
-- Name: in_ms(bigint); Type: FUNCTION; Schema: waypost_shop; Owner: -
--

CREATE FUNCTION waypost_shop.in_ms(ms bigint) RETURNS timestamp with time zone
    LANGUAGE sql
    AS $$
  SELECT clock_timestamp() + ms * interval '1 millisecond'
$$;


--
-- Name: ms_until(timestamp with time zone); Type: FUNCTION; Schema: waypost_shop; Owner: -
--

CREATE FUNCTION waypost_shop.ms_until(moment timestamp with time zone) RETURNS bigint
    LANGUAGE sql
    AS $$
  SELECT floor(extract(epoch FROM moment - clock_timestamp()) * 1000)::bigint
$$;


--
-- Name: presence(bigint); Type: FUNCTION; Schema: waypost_shop; Owner: -
--

CREATE FUNCTION waypost_shop.presence(known bigint) RETURNS json
    LANGUAGE plpgsql
    SET search_path TO 'waypost_shop', 'pg_temp'
    SET lock_timeout TO '8000'
    AS $$
BEGIN
  PERFORM expect(known, '');
  RETURN json_build_array(
    (SELECT coalesce(json_agg(
      json_build_array(task, token, holder, machine, store, fence, ms_until(expires)) ORDER BY task), '[]')
    FROM claims),
    (SELECT coalesce(json_agg(
      json_build_array(name, ms_until(expires), details, store, machine) ORDER BY store, name), '[]')
    FROM agents));
END $$;


--
-- Name: redacted(text, text); Type: FUNCTION; Schema: waypost_shop; Owner: -
--

CREATE FUNCTION waypost_shop.redacted(line text, redaction_line text) RETURNS text
    LANGUAGE plpgsql
    SET search_path TO 'waypost_shop', 'pg_temp'
    SET lock_timeout TO '8000'
    AS $$
DECLARE
  nul text := E'\\u0000';  -- PostgreSQL cannot read JSON that has one, so another text stands in for it
  stand_in text := E'\\u0001' || gen_random_uuid();
  event json;
  redaction json;
  named jsonb;
  fields text;
BEGIN
  event := replace(line, nul, stand_in);
  redaction := replace(redaction_line, nul, stand_in);
  IF (redaction->'fields'->>'redacted', json_typeof(redaction->'fields'->'redacted'),
      redaction->>'kind', redaction->>'record')
    IS DISTINCT FROM ('true', 'boolean', event->>'kind', event->>'record')
  THEN
    RETURN line;
  ELSIF json_typeof(redaction->'blanks') = 'object' THEN
    named := coalesce(
      redaction->'blanks'->(event->>'id'),
      CASE WHEN event->>'actor_kind' = 'import' AND event->>'id' <> redaction->>'id'
        AND NOT coalesce((event->'after')::jsonb ? (redaction->>'id'), false)
      THEN redaction->'blanks'->'import' END);
  ELSIF ((event->>'clock')::numeric, event->>'id' COLLATE "C")
    < ((redaction->>'clock')::numeric, redaction->>'id')
  THEN  -- from 0.1.0, which meant every earlier event
    named := (SELECT jsonb_agg(k) FROM json_object_keys(event->'fields') AS k);
  END IF;
  IF coalesce(jsonb_typeof(named), '') NOT IN ('array', 'object') THEN
    RETURN line;
  END IF;
  SELECT string_agg(to_json(k) || ':' || CASE WHEN named ? k THEN blanked(k, v, 0) ELSE v::text END, ',' ORDER BY n)
  INTO fields FROM json_each(event->'fields') WITH ORDINALITY AS one (k, v, n);
  RETURN replace((
    SELECT '{' || string_agg(
      to_json(k) || ':' || CASE k WHEN 'fields' THEN '{' || coalesce(fields, '') || '}' ELSE v::text END,
      ',' ORDER BY n) || '}'
    FROM json_each(event) WITH ORDINALITY AS one (k, v, n)), stand_in, nul);
EXCEPTION WHEN data_exception OR program_limit_exceeded THEN
  RETURN line;  -- one of the two is malformed, and no replica will take it either
END $$;


--
-- Name: reinstate(bigint, json); Type: FUNCTION; Schema: waypost_shop; Owner: -
--

CREATE FUNCTION waypost_shop.reinstate(known bigint, held json) RETURNS void
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'waypost_shop', 'pg_temp'
    SET lock_timeout TO '8000'
    AS $$
BEGIN
  PERFORM FROM project FOR UPDATE;
  PERFORM expect(known, '');
  INSERT INTO claims AS old (task, token, holder, machine, store, fence, expires)
  SELECT task, token, holder, machine, store, fence, in_ms(ms_left) FROM json_to_recordset(held)
    AS h (task text, token text, holder text, machine text, store text, fence bigint, ms_left bigint)
  ORDER BY task
  ON CONFLICT (task) DO UPDATE SET (token, holder, machine, store, fence, expires) =
    (excluded.token, excluded.holder, excluded.machine, excluded.store, excluded.fence, excluded.expires)
  WHERE old.fence < excluded.fence;
  UPDATE project SET last_fence = greatest(last_fence, (SELECT max(fence) FROM claims));
END $$;


--
-- Name: send(bigint, text[], text[], text[], text[], boolean[], text, text); Type: FUNCTION; Schema: waypost_shop; Owner: -
--

CREATE FUNCTION waypost_shop.send(known bigint, ids text[], kinds text[], records text[], tasks text[], redactions boolean[], lines text, separator text) RETURNS text
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'waypost_shop', 'pg_temp'
    SET lock_timeout TO '8000'
    SET enable_seqscan TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    SET jit TO 'off'
    AS $$
DECLARE
  before bigint;
  added bigint;
  pair record;
  blanked_line text;
BEGIN
  SELECT last_seq INTO before FROM project FOR UPDATE;
  PERFORM expect(known, '');
  INSERT INTO events (seq, id, kind, record, task, is_redaction, line)
  SELECT before + row_number() OVER (ORDER BY n), id, kind, record, task, is_redaction, line
  FROM unnest(ids, kinds, records, tasks, redactions, string_to_array(lines, separator))
    WITH ORDINALITY AS sent (id, kind, record, task, is_redaction, line, n)
  WHERE (SELECT seq FROM events WHERE id = sent.id) IS NULL;
  GET DIAGNOSTICS added = ROW_COUNT;
  IF added > 0 THEN
    UPDATE project SET last_seq = before + added;
    -- A redaction may arrive before or after the events that it names.
    FOR pair IN
      SELECT other.seq AS target, new.seq AS redaction FROM events new
      JOIN events other ON (other.kind, other.record) = (new.kind, new.record) AND other.seq <= before
      WHERE new.seq BETWEEN before + 1 AND before + added AND new.is_redaction
      UNION ALL
      SELECT new.seq, other.seq FROM events new, LATERAL (
        SELECT seq FROM events WHERE is_redaction AND record = new.record OFFSET 0) other
      WHERE new.seq BETWEEN before + 1 AND before + added
    LOOP
      SELECT redacted(line, (SELECT line FROM events WHERE seq = pair.redaction)) INTO blanked_line
      FROM events WHERE seq = pair.target;
      UPDATE events SET line = blanked_line WHERE seq = pair.target AND line <> blanked_line;
    END LOOP;
    PERFORM pg_notify('waypost_shop', 'events');
  END IF;
  RETURN coalesce((SELECT seq || ':' || mark FROM events WHERE seq = before + added), '');
END $$;


--
-- Name: set_access(bigint, text, text); Type: FUNCTION; Schema: waypost_shop; Owner: -
--

CREATE FUNCTION waypost_shop.set_access(known bigint, who text, access text) RETURNS void
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'waypost_shop', 'pg_temp'
    SET lock_timeout TO '8000'
    AS $_$
BEGIN
  PERFORM FROM project FOR UPDATE;
  PERFORM expect(known, '');
  IF NOT EXISTS (SELECT FROM pg_roles WHERE rolname = who) THEN
    RAISE 'no such role' USING ERRCODE = 'WP003';
  ELSIF who = current_user THEN
    RAISE 'the owner' USING ERRCODE = 'WP004';
  END IF;
  -- A restore without rights leaves every function open to all.
  REVOKE ALL ON FUNCTION send, claim, reinstate, beat, set_access FROM PUBLIC;
  EXECUTE format('REVOKE ALL ON SCHEMA "waypost_shop" FROM %1$I;
    REVOKE ALL ON ALL TABLES IN SCHEMA "waypost_shop" FROM %1$I;
    REVOKE ALL ON ALL FUNCTIONS IN SCHEMA "waypost_shop" FROM %1$I', who);
  IF access IN ('reader', 'writer', 'admin') THEN
    EXECUTE format('GRANT USAGE ON SCHEMA "waypost_shop" TO %1$I;
      GRANT SELECT ON ALL TABLES IN SCHEMA "waypost_shop" TO %1$I', who);
  END IF;
  IF access IN ('writer', 'admin') THEN
    EXECUTE format('GRANT EXECUTE ON FUNCTION "waypost_shop".send, "waypost_shop".claim, "waypost_shop".reinstate, "waypost_shop".beat TO %I', who);
  END IF;
  IF access = 'admin' THEN
    EXECUTE format('GRANT EXECUTE ON FUNCTION "waypost_shop".set_access TO %1$I;
      GRANT UPDATE (line) ON "waypost_shop".events TO %1$I;
      GRANT UPDATE (retention_days) ON "waypost_shop".project TO %1$I', who);
  END IF;
END $_$;


SET default_tablespace = '';

SET default_table_access_method = heap;

--
-- Name: agents; Type: TABLE; Schema: waypost_shop; Owner: -
--

CREATE TABLE waypost_shop.agents (
    store text NOT NULL,
    name text NOT NULL,
    machine text NOT NULL,
    details json NOT NULL,
    expires timestamp with time zone NOT NULL
);


--
-- Name: claims; Type: TABLE; Schema: waypost_shop; Owner: -
--

CREATE TABLE waypost_shop.claims (
    task text NOT NULL,
    token text NOT NULL,
    holder text NOT NULL,
    machine text NOT NULL,
    store text NOT NULL,
    fence bigint NOT NULL,
    expires timestamp with time zone
);


--
-- Name: events; Type: TABLE; Schema: waypost_shop; Owner: -
--

CREATE TABLE waypost_shop.events (
    seq bigint NOT NULL,
    mark text DEFAULT "left"((gen_random_uuid())::text, 13) NOT NULL,
    id text NOT NULL,
    kind text,
    record text,
    task text,
    is_redaction boolean DEFAULT false NOT NULL,
    line text,
    sender text DEFAULT SESSION_USER NOT NULL,
    received timestamp with time zone DEFAULT clock_timestamp() NOT NULL
);


--
-- Name: project; Type: TABLE; Schema: waypost_shop; Owner: -
--

CREATE TABLE waypost_shop.project (
    version bigint NOT NULL,
    last_seq bigint DEFAULT 0 NOT NULL,
    last_fence bigint DEFAULT 0 NOT NULL,
    retention_days bigint
);


--
-- Name: replicas; Type: TABLE; Schema: waypost_shop; Owner: -
--

CREATE TABLE waypost_shop.replicas (
    store text NOT NULL,
    machine text NOT NULL,
    role text NOT NULL,
    seen timestamp with time zone NOT NULL
);


--
-- Data for Name: agents; Type: TABLE DATA; Schema: waypost_shop; Owner: -
--

INSERT INTO waypost_shop.agents VALUES ('xecbt7v5hdpvyzvd6fa8', 'amber', 'laptop', '{"heard": ["argc8msn5es6nrym4akp", "5qj52nc5qf7zr9b905z0", "4mb49102v16q93nhy0dk", "kxtykj3sp9dqyygd71xd", "yth0ekx009dghz971xj4", "83z5xgvbmrgh6v9h988a", "dvm632w22h2zj0g6b830", "mtpqs6x9vv4w8skga9k6", "v1m0ce3cavahk8hx0k4e", "spgz4wpmq9x7agsep5df", "gh3czx2ctfpxtmya5p8t", "03822jd7qmd88622t3bt", "x15dg8hrn0542g57t8cg", "x7k3twkysv87bwmaav12"], "heard_from": 0, "hooked": true, "host": "claude", "seen": 1800000, "state": "free", "told": ["wp-ggz8k601n2", "db", "wp-hkwb3zpqtg", "wp-zrvycvans3", "wp-r245wzv376", "wp-vs58q33pk1", "private", "wrong", "wp-nzqe9z971p", "wp-n6r4954s2c", "wp-22vf5eedcx"]}', '2026-12-25 19:18:39.138758+00');
INSERT INTO waypost_shop.agents VALUES ('xecbt7v5hdpvyzvd6fa8', 'birch', 'laptop', '{"heard": ["tkrg2mpny346vtpsv1ty", "argc8msn5es6nrym4akp", "5qj52nc5qf7zr9b905z0", "4mb49102v16q93nhy0dk", "kxtykj3sp9dqyygd71xd", "yth0ekx009dghz971xj4", "83z5xgvbmrgh6v9h988a", "dvm632w22h2zj0g6b830", "mtpqs6x9vv4w8skga9k6", "v1m0ce3cavahk8hx0k4e", "spgz4wpmq9x7agsep5df", "gh3czx2ctfpxtmya5p8t", "03822jd7qmd88622t3bt", "x15dg8hrn0542g57t8cg", "x7k3twkysv87bwmaav12"], "heard_from": 0, "hooked": false, "host": null, "seen": 1800000, "state": "working", "told": ["wp-ggz8k601n2", "wp-zrvycvans3", "wp-hkwb3zpqtg", "wp-r245wzv376", "from-one", "wp-8qecmzyb67", "wp-vs58q33pk1", "private", "wrong", "db", "wp-nzqe9z971p", "wp-n6r4954s2c", "wp-22vf5eedcx"]}', '2026-12-25 19:18:38.474852+00');
INSERT INTO waypost_shop.agents VALUES ('xecbt7v5hdpvyzvd6fa8', 'cedar', 'laptop', '{"heard": ["v1m0ce3cavahk8hx0k4e", "spgz4wpmq9x7agsep5df"], "heard_from": 0, "hooked": false, "host": null, "seen": 1800000, "state": "free", "told": ["wp-r245wzv376"]}', '2026-12-25 19:18:40.185871+00');


--
-- Data for Name: claims; Type: TABLE DATA; Schema: waypost_shop; Owner: -
--

INSERT INTO waypost_shop.claims VALUES ('wp-mk9nq955wt', 'gah8rbsdra', 'birch', 'laptop', 'xecbt7v5hdpvyzvd6fa8', 1798224523693, '2026-12-25 19:18:38.480493+00');
INSERT INTO waypost_shop.claims VALUES ('wp-pkxqmseacr', 'je72das128', 'birch', 'laptop', 'xecbt7v5hdpvyzvd6fa8', 1798224523739, '2026-12-25 19:33:43.738672+00');


--
-- Data for Name: events; Type: TABLE DATA; Schema: waypost_shop; Owner: -
--

INSERT INTO waypost_shop.events VALUES (1, '5c520f89-d236', 'gn5jrpmhfk557qz92jyh', 'task', 'bd-1', 'bd-1', false, '{"clock":1735787045000000,"id":"gn5jrpmhfk557qz92jyh","batch":"beads","at":1735787045000,"origin":"beads","actor":"beads","actor_kind":"import","kind":"task","record":"bd-1","action":"import","task":"bd-1","fields":{"title":"Imported: 決済 café","type":"bug","priority":1,"created_at":1735787045000,"state":{"status":"open"},"extra":{"estimated_minutes":30,"_beads":{"created_at":"2025-01-02T03:04:05Z","updated_at":"2025-01-02T03:04:05Z"}}},"replaces":{},"v":1}', 'admin_7fa1026cb4c90354', '2026-12-25 18:48:42.955852+00');
INSERT INTO waypost_shop.events VALUES (2, '1b9fa867-56e9', 'gctsrafsrbzqgacjb847', 'task', 'bd-2', 'bd-2', false, '{"clock":1735787045000000,"id":"gctsrafsrbzqgacjb847","batch":"beads","at":1735787045000,"origin":"beads","actor":"beads","actor_kind":"import","kind":"task","record":"bd-2","action":"import","task":"bd-2","fields":{"title":"Imported: 決済 café","type":"bug","priority":1,"created_at":1735787045000,"state":{"status":"blocked","reason":"its status in Beads is odd"},"extra":{"estimated_minutes":30,"_beads":{"created_at":"2025-01-02T03:04:05Z","updated_at":"2025-01-02T03:04:05Z","status":"odd"}}},"replaces":{},"v":1}', 'admin_7fa1026cb4c90354', '2026-12-25 18:48:42.956012+00');
INSERT INTO waypost_shop.events VALUES (3, 'dfd9aa5b-ad38', 'k08yh8w18b58p3k6thpm', 'note', 'wp-7ak4kg4sj6xx', 'bd-1', false, '{"clock":1735787046000000,"id":"k08yh8w18b58p3k6thpm","batch":"beads","at":1735787046000,"origin":"beads","actor":"dev","actor_kind":"import","kind":"note","record":"wp-7ak4kg4sj6xx","action":"import","task":"bd-1","fields":{"task":"bd-1","text":"From Beads","extra":{"id":1,"_beads":{"created_at":"2025-01-02T03:04:06Z"}}},"replaces":{},"v":1}', 'admin_7fa1026cb4c90354', '2026-12-25 18:48:42.956025+00');
INSERT INTO waypost_shop.events VALUES (4, '36e1059f-ade3', 'm2jhwjx8dn0kjkn57t68', 'note', 'wp-hem9s26zymtc', 'bd-2', false, '{"clock":1735787046000000,"id":"m2jhwjx8dn0kjkn57t68","batch":"beads","at":1735787046000,"origin":"beads","actor":"dev","actor_kind":"import","kind":"note","record":"wp-hem9s26zymtc","action":"import","task":"bd-2","fields":{"task":"bd-2","text":"From Beads","extra":{"id":1,"_beads":{"created_at":"2025-01-02T03:04:06Z"}}},"replaces":{},"v":1}', 'admin_7fa1026cb4c90354', '2026-12-25 18:48:42.956035+00');
INSERT INTO waypost_shop.events VALUES (5, 'd59fdd6d-f59b', '9pjxsn5m4pgpb9katfbb', 'task', 'bd-1', 'bd-1', false, '{"clock":1798224518247000,"id":"9pjxsn5m4pgpb9katfbb","batch":"undo-import-1ng3s0wy34tc","at":1798224518247,"origin":"laptop","actor":"dev","actor_kind":"person","kind":"task","record":"bd-1","action":"undo-import","task":"bd-1","fields":{"deleted":true,"import/mark":true,"set_aside/gn5jrpmhfk557qz92jyh":true},"replaces":{},"v":1}', 'admin_7fa1026cb4c90354', '2026-12-25 18:48:42.956044+00');
INSERT INTO waypost_shop.events VALUES (6, 'd5759c22-fcda', 'fgptjt3cdmcsx6t5e7a6', 'task', 'bd-2', 'bd-2', false, '{"clock":1798224518247000,"id":"fgptjt3cdmcsx6t5e7a6","batch":"undo-import-1ng3s0wy34tc","at":1798224518247,"origin":"laptop","actor":"dev","actor_kind":"person","kind":"task","record":"bd-2","action":"undo-import","task":"bd-2","fields":{"deleted":true,"import/mark":true,"set_aside/gctsrafsrbzqgacjb847":true},"replaces":{},"v":1}', 'admin_7fa1026cb4c90354', '2026-12-25 18:48:42.956052+00');
INSERT INTO waypost_shop.events VALUES (7, '9a4914ba-1c79', 'ybs5nksw4v0h5g3wna9k', 'note', 'wp-7ak4kg4sj6xx', 'bd-1', false, '{"clock":1798224518247000,"id":"ybs5nksw4v0h5g3wna9k","batch":"undo-import-1ng3s0wy34tc","at":1798224518247,"origin":"laptop","actor":"dev","actor_kind":"person","kind":"note","record":"wp-7ak4kg4sj6xx","action":"undo-import","task":"bd-1","fields":{"deleted":true,"import/mark":true,"set_aside/k08yh8w18b58p3k6thpm":true},"replaces":{},"v":1}', 'admin_7fa1026cb4c90354', '2026-12-25 18:48:42.95606+00');
INSERT INTO waypost_shop.events VALUES (8, '118f0f09-8e60', 'aqt9kasa4sc0fwsaet88', 'note', 'wp-hem9s26zymtc', 'bd-2', false, '{"clock":1798224518247000,"id":"aqt9kasa4sc0fwsaet88","batch":"undo-import-1ng3s0wy34tc","at":1798224518247,"origin":"laptop","actor":"dev","actor_kind":"person","kind":"note","record":"wp-hem9s26zymtc","action":"undo-import","task":"bd-2","fields":{"deleted":true,"import/mark":true,"set_aside/m2jhwjx8dn0kjkn57t68":true},"replaces":{},"v":1}', 'admin_7fa1026cb4c90354', '2026-12-25 18:48:42.956069+00');
INSERT INTO waypost_shop.events VALUES (9, 'ac6777bb-a482', 's67afw29qa1xgkbbez9t', 'task', 'bd-1', 'bd-1', false, '{"clock":1798224518265000,"id":"s67afw29qa1xgkbbez9t","batch":"77sx7kqgsxsq","at":1798224518265,"origin":"laptop","actor":"dev","actor_kind":"person","kind":"task","record":"bd-1","action":"redo-import","task":"bd-1","fields":{"deleted":null,"import/mark":true,"set_aside/gn5jrpmhfk557qz92jyh":false},"replaces":{"deleted":["9pjxsn5m4pgpb9katfbb"]},"v":1}', 'admin_7fa1026cb4c90354', '2026-12-25 18:48:42.956077+00');
INSERT INTO waypost_shop.events VALUES (10, 'b300c203-b214', 'db0djm915n34984b6mge', 'task', 'bd-2', 'bd-2', false, '{"clock":1798224518265000,"id":"db0djm915n34984b6mge","batch":"77sx7kqgsxsq","at":1798224518265,"origin":"laptop","actor":"dev","actor_kind":"person","kind":"task","record":"bd-2","action":"redo-import","task":"bd-2","fields":{"deleted":null,"import/mark":true,"set_aside/gctsrafsrbzqgacjb847":false},"replaces":{"deleted":["fgptjt3cdmcsx6t5e7a6"]},"v":1}', 'admin_7fa1026cb4c90354', '2026-12-25 18:48:42.956086+00');
INSERT INTO waypost_shop.events VALUES (11, '4ceb2999-5fee', 'fxtqspjtrj4bpk6aaj11', 'note', 'wp-7ak4kg4sj6xx', 'bd-1', false, '{"clock":1798224518265000,"id":"fxtqspjtrj4bpk6aaj11","batch":"77sx7kqgsxsq","at":1798224518265,"origin":"laptop","actor":"dev","actor_kind":"person","kind":"note","record":"wp-7ak4kg4sj6xx","action":"redo-import","task":"bd-1","fields":{"deleted":null,"import/mark":true,"set_aside/k08yh8w18b58p3k6thpm":false},"replaces":{"deleted":["ybs5nksw4v0h5g3wna9k"]},"v":1}', 'admin_7fa1026cb4c90354', '2026-12-25 18:48:42.956102+00');
INSERT INTO waypost_shop.events VALUES (12, '4483db7e-e620', 'nmgg7cfgnqbs5hm0vkm9', 'note', 'wp-hem9s26zymtc', 'bd-2', false, '{"clock":1798224518265000,"id":"nmgg7cfgnqbs5hm0vkm9","batch":"77sx7kqgsxsq","at":1798224518265,"origin":"laptop","actor":"dev","actor_kind":"person","kind":"note","record":"wp-hem9s26zymtc","action":"redo-import","task":"bd-2","fields":{"deleted":null,"import/mark":true,"set_aside/m2jhwjx8dn0kjkn57t68":false},"replaces":{"deleted":["aqt9kasa4sc0fwsaet88"]},"v":1}', 'admin_7fa1026cb4c90354', '2026-12-25 18:48:42.95611+00');
INSERT INTO waypost_shop.events VALUES (13, 'c9cba48f-06b6', 'cfeh5zd9a411v902w9yd', 'task', 'wp-p1qtgmxfv9', 'wp-p1qtgmxfv9', false, '{"clock":1798224518290000,"id":"cfeh5zd9a411v902w9yd","batch":"pkandsch7qvn","at":1798224518290,"origin":"laptop","actor":"dev","actor_kind":"person","kind":"task","record":"wp-p1qtgmxfv9","action":"create","task":"wp-p1qtgmxfv9","fields":{"title":"Move to policies 2","description":"Replace the roles.","type":"epic","priority":2,"workflow":"plan","variables":{"v":"2"}},"replaces":{},"v":1,"carries":{}}', 'admin_7fa1026cb4c90354', '2026-12-25 18:48:42.956144+00');
INSERT INTO waypost_shop.events VALUES (14, '304dbc58-4b21', 'v6f0ksndvfnqx10sc732', 'task', 'wp-8scd475k8t', 'wp-8scd475k8t', false, '{"clock":1798224518290001,"id":"v6f0ksndvfnqx10sc732","batch":"pkandsch7qvn","at":1798224518290,"origin":"laptop","actor":"dev","actor_kind":"person","kind":"task","record":"wp-8scd475k8t","action":"create","task":"wp-8scd475k8t","fields":{"title":"Add the tables","type":"task","priority":2,"acceptance/7916ee58c5f1bff2":[0,"It migrates"],"paths/113431adfa4141b5":[0,"src/**"],"parent":"wp-p1qtgmxfv9"},"replaces":{},"v":1,"carries":{}}', 'admin_7fa1026cb4c90354', '2026-12-25 18:48:42.956153+00');
INSERT INTO waypost_shop.events VALUES (15, '78bc836e-83ec', 'v1kvnjhavjhfser4ky12', 'task', 'wp-q3d1tb9hmy', 'wp-q3d1tb9hmy', false, '{"clock":1798224518290002,"id":"v1kvnjhavjhfser4ky12","batch":"pkandsch7qvn","at":1798224518290,"origin":"laptop","actor":"dev","actor_kind":"person","kind":"task","record":"wp-q3d1tb9hmy","action":"create","task":"wp-q3d1tb9hmy","fields":{"title":"Switch over","type":"task","priority":2,"parent":"wp-p1qtgmxfv9"},"replaces":{},"v":1,"carries":{}}', 'admin_7fa1026cb4c90354', '2026-12-25 18:48:42.956162+00');
INSERT INTO waypost_shop.events VALUES (86, '320760db-1465', '6md5ymetqy1df5pmjp9j', 'checkpoint', 'wp-566bd3ygzt', NULL, false, '{"clock":1798224519913000,"id":"6md5ymetqy1df5pmjp9j","batch":"282nace9s3mh","at":1798224519913,"origin":"laptop","actor":"dev","actor_kind":"person","kind":"checkpoint","record":"wp-566bd3ygzt","action":"seen","task":null,"fields":{"seen":true},"replaces":{"seen":["rd0n8bms01ea36jvkded"]},"v":1}', 'admin_7fa1026cb4c90354', '2026-12-25 18:48:42.957023+00');
INSERT INTO waypost_shop.events VALUES (16, 'e65615d7-cc8c', 'smhdq3b9p1ey6kd11trf', 'task', 'wp-xjxymww97c', 'wp-xjxymww97c', false, '{"clock":1798224518290003,"id":"smhdq3b9p1ey6kd11trf","batch":"pkandsch7qvn","at":1798224518290,"origin":"laptop","actor":"dev","actor_kind":"person","kind":"task","record":"wp-xjxymww97c","action":"create","task":"wp-xjxymww97c","fields":{"title":"Drop the roles","type":"task","priority":2,"parent":"wp-p1qtgmxfv9"},"replaces":{},"v":1,"carries":{}}', 'admin_7fa1026cb4c90354', '2026-12-25 18:48:42.95617+00');
INSERT INTO waypost_shop.events VALUES (17, '014f6409-c719', 'ek8wyx4f600fatd12k4a', 'link', 'wp-q3d1tb9hmy blocks wp-8scd475k8t', 'wp-q3d1tb9hmy', false, '{"clock":1798224518290004,"id":"ek8wyx4f600fatd12k4a","batch":"pkandsch7qvn","at":1798224518290,"origin":"laptop","actor":"dev","actor_kind":"person","kind":"link","record":"wp-q3d1tb9hmy blocks wp-8scd475k8t","action":"link","task":"wp-q3d1tb9hmy","fields":{"source":"wp-q3d1tb9hmy","type":"blocks","target":"wp-8scd475k8t","deleted":false},"replaces":{},"v":1}', 'admin_7fa1026cb4c90354', '2026-12-25 18:48:42.956278+00');
INSERT INTO waypost_shop.events VALUES (18, 'c32cfb2b-4ea6', 'ft987k00jn6b38fhgfmf', 'link', 'wp-xjxymww97c blocks wp-q3d1tb9hmy', 'wp-xjxymww97c', false, '{"clock":1798224518290005,"id":"ft987k00jn6b38fhgfmf","batch":"pkandsch7qvn","at":1798224518290,"origin":"laptop","actor":"dev","actor_kind":"person","kind":"link","record":"wp-xjxymww97c blocks wp-q3d1tb9hmy","action":"link","task":"wp-xjxymww97c","fields":{"source":"wp-xjxymww97c","type":"blocks","target":"wp-q3d1tb9hmy","deleted":false},"replaces":{},"v":1}', 'admin_7fa1026cb4c90354', '2026-12-25 18:48:42.956288+00');
INSERT INTO waypost_shop.events VALUES (19, '4d7c9754-391e', 'xhj1dk8q3d53qqj3t1bt', 'task', 'wp-mk9nq955wt', 'wp-mk9nq955wt', false, '{"clock":1798224518302000,"id":"xhj1dk8q3d53qqj3t1bt","batch":"3gv22p2fdvj4","at":1798224518302,"origin":"laptop","actor":"dev","actor_kind":"person","kind":"task","record":"wp-mk9nq955wt","action":"create","task":"wp-mk9nq955wt","fields":{"title":"Passkey login","description":"**Now**","type":"task","priority":2,"labels/f8deb059e4d31c01":[0,"auth"],"parent":"wp-p1qtgmxfv9","acceptance/37242d47d4681201":[0,"Works"],"paths/e0d95f4cf96d6b0d":[0,"web/**"]},"replaces":{},"v":1,"carries":{}}', 'admin_7fa1026cb4c90354', '2026-12-25 18:48:42.956297+00');
INSERT INTO waypost_shop.events VALUES (20, 'cfb2d099-f5e3', '0rjdktvdqyc66b2qjv5x', 'task', 'wp-7fz1qba15t', 'wp-7fz1qba15t', false, '{"clock":1798224518310000,"id":"0rjdktvdqyc66b2qjv5x","batch":"eqmqs014kq32","at":1798224518310,"origin":"laptop","actor":"dev","actor_kind":"person","kind":"task","record":"wp-7fz1qba15t","action":"create","task":"wp-7fz1qba15t","fields":{"title":"Secure flag","type":"bug","priority":2,"prompt":"Look first"},"replaces":{},"v":1,"carries":{}}', 'admin_7fa1026cb4c90354', '2026-12-25 18:48:42.956312+00');
INSERT INTO waypost_shop.events VALUES (21, 'a2918c88-7b37', 'ck56nj5e49k94rs9y0qp', 'link', 'wp-7fz1qba15t discovered-from wp-mk9nq955wt', 'wp-7fz1qba15t', false, '{"clock":1798224518312000,"id":"ck56nj5e49k94rs9y0qp","batch":"eqmqs014kq32","at":1798224518312,"origin":"laptop","actor":"dev","actor_kind":"person","kind":"link","record":"wp-7fz1qba15t discovered-from wp-mk9nq955wt","action":"link","task":"wp-7fz1qba15t","fields":{"source":"wp-7fz1qba15t","type":"discovered-from","target":"wp-mk9nq955wt","deleted":false},"replaces":{},"v":1}', 'admin_7fa1026cb4c90354', '2026-12-25 18:48:42.956321+00');
INSERT INTO waypost_shop.events VALUES (22, 'dcc069a2-848d', 'z66x4qv7s63x1j5dn4va', 'task', 'wp-7fz1qba15t', 'wp-7fz1qba15t', false, '{"clock":1798224518318000,"id":"z66x4qv7s63x1j5dn4va","batch":"hfzmzhkma5q2","at":1798224518318,"origin":"laptop","actor":"dev","actor_kind":"person","kind":"task","record":"wp-7fz1qba15t","action":"update","task":"wp-7fz1qba15t","fields":{"priority":0,"labels/2dc4bb037b75630b":[0,"urgent"]},"replaces":{"priority":["0rjdktvdqyc66b2qjv5x"]},"v":1,"carries":{}}', 'admin_7fa1026cb4c90354', '2026-12-25 18:48:42.95633+00');
INSERT INTO waypost_shop.events VALUES (23, 'ebefb1ad-72f7', 'jvh3h0jz8cs1wbra9cxa', 'task', 'wp-7fz1qba15t', 'wp-7fz1qba15t', false, '{"clock":1798224518326000,"id":"jvh3h0jz8cs1wbra9cxa","batch":"kdwzx2a2pt9n","at":1798224518326,"origin":"laptop","actor":"dev","actor_kind":"person","kind":"task","record":"wp-7fz1qba15t","action":"update","task":"wp-7fz1qba15t","fields":{"labels/15c9385162f9bd21":[0,"web"]},"replaces":{},"v":1,"carries":{}}', 'admin_7fa1026cb4c90354', '2026-12-25 18:48:42.956339+00');
INSERT INTO waypost_shop.events VALUES (24, '5cb7ffc0-f8e4', 'rwz21bd3shvgtx3hm1aj', 'task', 'wp-mk9nq955wt', 'wp-mk9nq955wt', false, '{"clock":1798224518328000,"id":"rwz21bd3shvgtx3hm1aj","batch":"kdwzx2a2pt9n","at":1798224518328,"origin":"laptop","actor":"dev","actor_kind":"person","kind":"task","record":"wp-mk9nq955wt","action":"update","task":"wp-mk9nq955wt","fields":{"labels/15c9385162f9bd21":[0,"web"]},"replaces":{},"v":1,"carries":{}}', 'admin_7fa1026cb4c90354', '2026-12-25 18:48:42.956347+00');
INSERT INTO waypost_shop.events VALUES (25, 'a8fa10b8-a304', 'mh22msxa77bnat227gxy', 'link', 'wp-7fz1qba15t blocks wp-mk9nq955wt', 'wp-7fz1qba15t', false, '{"clock":1798224518334000,"id":"mh22msxa77bnat227gxy","batch":"ekr4sxtkp5y3","at":1798224518334,"origin":"laptop","actor":"dev","actor_kind":"person","kind":"link","record":"wp-7fz1qba15t blocks wp-mk9nq955wt","action":"link","task":"wp-7fz1qba15t","fields":{"source":"wp-7fz1qba15t","type":"blocks","target":"wp-mk9nq955wt","deleted":false},"replaces":{},"v":1}', 'admin_7fa1026cb4c90354', '2026-12-25 18:48:42.956356+00');
INSERT INTO waypost_shop.events VALUES (26, '8309b1c9-4f5e', '03tc5n5yr9y8fgbmp3mv', 'link', 'wp-7fz1qba15t blocks wp-mk9nq955wt', 'wp-7fz1qba15t', false, '{"clock":1798224518342000,"id":"03tc5n5yr9y8fgbmp3mv","batch":"dyn6x494gqwf","at":1798224518342,"origin":"laptop","actor":"dev","actor_kind":"person","kind":"link","record":"wp-7fz1qba15t blocks wp-mk9nq955wt","action":"unlink","task":"wp-7fz1qba15t","fields":{"deleted":true},"replaces":{"deleted":["mh22msxa77bnat227gxy"]},"v":1}', 'admin_7fa1026cb4c90354', '2026-12-25 18:48:42.956364+00');
INSERT INTO waypost_shop.events VALUES (27, 'e3f2a84e-5f89', 'f1y54c441c2k67ks7w65', 'task', 'wp-7fz1qba15t', 'wp-7fz1qba15t', false, '{"clock":1798224518348000,"id":"f1y54c441c2k67ks7w65","batch":"y3wc4am3meap","at":1798224518348,"origin":"laptop","actor":"dev","actor_kind":"person","kind":"task","record":"wp-7fz1qba15t","action":"block","task":"wp-7fz1qba15t","fields":{"state":{"status":"blocked","reason":"No keys"}},"replaces":{},"v":1,"carries":{}}', 'admin_7fa1026cb4c90354', '2026-12-25 18:48:42.956373+00');
INSERT INTO waypost_shop.events VALUES (28, 'e09b3263-34f5', '5dzkqq26vhx4qma3exj7', 'task', 'wp-7fz1qba15t', 'wp-7fz1qba15t', false, '{"clock":1798224518356000,"id":"5dzkqq26vhx4qma3exj7","batch":"aeqa51brg1tw","at":1798224518356,"origin":"laptop","actor":"dev","actor_kind":"person","kind":"task","record":"wp-7fz1qba15t","action":"unblock","task":"wp-7fz1qba15t","fields":{"state":{"status":"open"}},"replaces":{"state":["f1y54c441c2k67ks7w65"]},"v":1}', 'admin_7fa1026cb4c90354', '2026-12-25 18:48:42.956382+00');
INSERT INTO waypost_shop.events VALUES (29, '85750d1e-1b21', 'r87xd9q7cr7qksdpj553', 'task', 'wp-7fz1qba15t', 'wp-7fz1qba15t', false, '{"clock":1798224518363000,"id":"r87xd9q7cr7qksdpj553","batch":"nk4xe7ccxyfr","at":1798224518363,"origin":"laptop","actor":"dev","actor_kind":"person","kind":"task","record":"wp-7fz1qba15t","action":"defer","task":"wp-7fz1qba15t","fields":{"state":{"status":"deferred","until":32472144000000}},"replaces":{"state":["5dzkqq26vhx4qma3exj7"]},"v":1}', 'admin_7fa1026cb4c90354', '2026-12-25 18:48:42.956391+00');
INSERT INTO waypost_shop.events VALUES (30, '74861903-6206', 'kjnat32xwvzppnhd86vw', 'link', 'bd-1 blocks wp-7fz1qba15t', 'bd-1', false, '{"clock":1798224518369000,"id":"kjnat32xwvzppnhd86vw","batch":"dv0dn74r9nt7","at":1798224518369,"origin":"laptop","actor":"dev","actor_kind":"person","kind":"link","record":"bd-1 blocks wp-7fz1qba15t","action":"link","task":"bd-1","fields":{"source":"bd-1","type":"blocks","target":"wp-7fz1qba15t","deleted":false},"replaces":{},"v":1}', 'admin_7fa1026cb4c90354', '2026-12-25 18:48:42.956404+00');
INSERT INTO waypost_shop.events VALUES (85, '970dfa7f-7a72', 'n8p87kvd49vsvwa46v17', 'question', 'wp-ejfsh1m9w9', 'wp-mk9nq955wt', false, '{"clock":1798224519899000,"id":"n8p87kvd49vsvwa46v17","batch":"y7v9xak3dgkq","at":1798224519899,"origin":"laptop","actor":"birch","actor_kind":"agent","kind":"question","record":"wp-ejfsh1m9w9","action":"ask","task":"wp-mk9nq955wt","fields":{"text":"Which region?","task":"wp-mk9nq955wt","hold":false},"replaces":{},"v":1,"carries":{}}', 'admin_7fa1026cb4c90354', '2026-12-25 18:48:42.957014+00');
INSERT INTO waypost_shop.events VALUES (31, '17e06908-de04', '10kk4pst0933p2dp49de', 'task', 'wp-7fz1qba15t', 'wp-7fz1qba15t', false, '{"clock":1798224518381000,"id":"10kk4pst0933p2dp49de","batch":"j1ec2n6apd3m","at":1798224518381,"origin":"laptop","actor":"dev","actor_kind":"person","kind":"task","record":"wp-7fz1qba15t","action":"close","task":"wp-7fz1qba15t","fields":{"state":{"status":"closed","since":1798224518381,"reason":"Fixed","branch":"main","commit":"75568e8fe1d70dd793d27ffcf6b00c0ccde814d7"}},"replaces":{"state":["r87xd9q7cr7qksdpj553"]},"v":1,"carries":{}}', 'admin_7fa1026cb4c90354', '2026-12-25 18:48:42.956413+00');
INSERT INTO waypost_shop.events VALUES (32, '0ba652b1-6260', 'j2s5jqg1bat20rm2b2kx', 'task', 'wp-7fz1qba15t', 'wp-7fz1qba15t', false, '{"clock":1798224518389000,"id":"j2s5jqg1bat20rm2b2kx","batch":"raws8cct0enn","at":1798224518389,"origin":"laptop","actor":"dev","actor_kind":"person","kind":"task","record":"wp-7fz1qba15t","action":"reopen","task":"wp-7fz1qba15t","fields":{"state":{"status":"open"}},"replaces":{"state":["10kk4pst0933p2dp49de"]},"v":1}', 'admin_7fa1026cb4c90354', '2026-12-25 18:48:42.956439+00');
INSERT INTO waypost_shop.events VALUES (33, '049bdb29-4ff1', 'qg03p17h1e27zn9y40pk', 'task', 'wp-7fz1qba15t', 'wp-7fz1qba15t', false, '{"clock":1798224518400000,"id":"qg03p17h1e27zn9y40pk","batch":"undo-raws8cct0enn","at":1798224518400,"origin":"laptop","actor":"dev","actor_kind":"person","kind":"task","record":"wp-7fz1qba15t","action":"undo","task":"wp-7fz1qba15t","fields":{"state":{"status":"closed","since":1798224518381,"reason":"Fixed","branch":"main","commit":"75568e8fe1d70dd793d27ffcf6b00c0ccde814d7"}},"replaces":{"state":["j2s5jqg1bat20rm2b2kx"]},"v":1,"carries":{"state":null}}', 'admin_7fa1026cb4c90354', '2026-12-25 18:48:42.956448+00');
INSERT INTO waypost_shop.events VALUES (34, 'a54f204e-88c0', '61x36w02g2fcxhppn196', 'task', 'wp-mk9nq955wt', 'wp-mk9nq955wt', false, '{"clock":1798224518412000,"id":"61x36w02g2fcxhppn196","batch":"avgmxk09bjv2","at":1798224518412,"origin":"laptop","actor":"amber","actor_kind":"agent","kind":"task","record":"wp-mk9nq955wt","action":"claim","task":"wp-mk9nq955wt","fields":{"state":{"status":"in_progress","holder":"amber","claim":"dwaeyk63wb","since":1798224518412,"machine":"laptop","worktree":"/example/shop","branch":"main","commit":"75568e8fe1d70dd793d27ffcf6b00c0ccde814d7"}},"replaces":{},"v":1}', 'admin_7fa1026cb4c90354', '2026-12-25 18:48:42.956457+00');
INSERT INTO waypost_shop.events VALUES (35, 'a27a50a5-5dbe', 'm1k3tdmacr2783qbv8fh', 'task', 'wp-mk9nq955wt', 'wp-mk9nq955wt', false, '{"clock":1798224518422000,"id":"m1k3tdmacr2783qbv8fh","batch":"tfdswqr95g54","at":1798224518422,"origin":"laptop","actor":"amber","actor_kind":"agent","kind":"task","record":"wp-mk9nq955wt","action":"release","task":"wp-mk9nq955wt","fields":{"state":{"status":"open","made":{"2fbe5b15dec235c51acd9cdb7cafb8a599dfb9db":"885d5523","75568e8fe1d70dd793d27ffcf6b00c0ccde814d7":"9f2035e3"}}},"replaces":{"state":["61x36w02g2fcxhppn196"]},"v":1,"carries":{}}', 'admin_7fa1026cb4c90354', '2026-12-25 18:48:42.956466+00');
INSERT INTO waypost_shop.events VALUES (36, 'f0f66163-67a4', 'ch84sq7yhdz4wqjp5931', 'task', 'wp-mk9nq955wt', 'wp-mk9nq955wt', false, '{"clock":1798224518429000,"id":"ch84sq7yhdz4wqjp5931","batch":"hdd5x2zwzbs4","at":1798224518429,"origin":"laptop","actor":"amber","actor_kind":"agent","kind":"task","record":"wp-mk9nq955wt","action":"claim","task":"wp-mk9nq955wt","fields":{"state":{"status":"in_progress","holder":"amber","claim":"y5ryvnh1bt","since":1798224518429,"machine":"laptop","worktree":"/example/shop","branch":"main","commit":"75568e8fe1d70dd793d27ffcf6b00c0ccde814d7"}},"replaces":{"state":["m1k3tdmacr2783qbv8fh"]},"v":1}', 'admin_7fa1026cb4c90354', '2026-12-25 18:48:42.956475+00');
INSERT INTO waypost_shop.events VALUES (37, 'c964345b-4d24', '22t90wpmqcw59themx8t', 'checkpoint', 'wp-8sg8e8kac9', 'wp-mk9nq955wt', false, '{"clock":1798224518450000,"id":"22t90wpmqcw59themx8t","batch":"ry50m3ej9ge7","at":1798224518450,"origin":"laptop","actor":"amber","actor_kind":"agent","kind":"checkpoint","record":"wp-8sg8e8kac9","action":"checkpoint","task":"wp-mk9nq955wt","fields":{"type":"checkpoint","task":"wp-mk9nq955wt","done":"Routes","next":"Chain","worktree":"/example/shop","branch":"main","commit":"75568e8fe1d70dd793d27ffcf6b00c0ccde814d7"},"replaces":{},"v":1,"carries":{}}', 'admin_7fa1026cb4c90354', '2026-12-25 18:48:42.956484+00');
INSERT INTO waypost_shop.events VALUES (38, '460ef497-71d8', 'd7rnw09g1mzanry5zm0a', 'task', 'wp-mk9nq955wt', 'wp-mk9nq955wt', false, '{"clock":1798224518458000,"id":"d7rnw09g1mzanry5zm0a","batch":"jsnrhqnbrd64","at":1798224518458,"origin":"laptop","actor":"amber","actor_kind":"agent","kind":"task","record":"wp-mk9nq955wt","action":"handoff","task":"wp-mk9nq955wt","fields":{"state":{"status":"open","handed_off_by":"amber","reserved_for":"birch","reserved_until":1798226318458,"made":{"2fbe5b15dec235c51acd9cdb7cafb8a599dfb9db":"885d5523","75568e8fe1d70dd793d27ffcf6b00c0ccde814d7":"9f2035e3"}}},"replaces":{"state":["ch84sq7yhdz4wqjp5931"]},"v":1,"carries":{}}', 'admin_7fa1026cb4c90354', '2026-12-25 18:48:42.956493+00');
INSERT INTO waypost_shop.events VALUES (39, '1b8439fc-4144', 'rd0n8bms01ea36jvkded', 'checkpoint', 'wp-566bd3ygzt', 'wp-mk9nq955wt', false, '{"clock":1798224518458001,"id":"rd0n8bms01ea36jvkded","batch":"jsnrhqnbrd64","at":1798224518458,"origin":"laptop","actor":"amber","actor_kind":"agent","kind":"checkpoint","record":"wp-566bd3ygzt","action":"handoff","task":"wp-mk9nq955wt","fields":{"type":"handoff","task":"wp-mk9nq955wt","done":"Routes","next":"Chain","tried":"A cookie","unsure":"Safari","worktree":"/example/shop","branch":"main","commit":"75568e8fe1d70dd793d27ffcf6b00c0ccde814d7","to":"birch","seen":false},"replaces":{},"v":1,"carries":{}}', 'admin_7fa1026cb4c90354', '2026-12-25 18:48:42.956507+00');
INSERT INTO waypost_shop.events VALUES (40, '82deb9b9-c060', 'jzvgjmjycktsk4kh6356', 'task', 'wp-mk9nq955wt', 'wp-mk9nq955wt', false, '{"clock":1798224518466000,"id":"jzvgjmjycktsk4kh6356","batch":"3gfp635z22r5","at":1798224518466,"origin":"laptop","actor":"birch","actor_kind":"agent","kind":"task","record":"wp-mk9nq955wt","action":"claim","task":"wp-mk9nq955wt","fields":{"state":{"status":"in_progress","holder":"birch","claim":"gah8rbsdra","since":1798224518466,"machine":"laptop","worktree":"/example/shop","branch":"main","commit":"75568e8fe1d70dd793d27ffcf6b00c0ccde814d7"}},"replaces":{"state":["d7rnw09g1mzanry5zm0a"]},"v":1}', 'admin_7fa1026cb4c90354', '2026-12-25 18:48:42.956516+00');
INSERT INTO waypost_shop.events VALUES (41, '26048c3f-559b', 'x7k3twkysv87bwmaav12', 'decision', 'wp-22vf5eedcx', 'wp-p1qtgmxfv9', false, '{"clock":1798224518483000,"id":"x7k3twkysv87bwmaav12","batch":"fsaacc51d059","at":1798224518483,"origin":"laptop","actor":"dev","actor_kind":"person","kind":"decision","record":"wp-22vf5eedcx","action":"decide","task":"wp-p1qtgmxfv9","fields":{"choice":"Check in the browser","why":"Quick","task":"wp-p1qtgmxfv9","reviewed":true,"paths/113431adfa4141b5":[0,"src/**"],"anchor":{"commit":"75568e8fe1d70dd793d27ffcf6b00c0ccde814d7","at":1798224518483,"trunk":["75568e8fe1d70dd793d27ffcf6b00c0ccde814d7"]}},"replaces":{},"v":1,"carries":{}}', 'admin_7fa1026cb4c90354', '2026-12-25 18:48:42.956525+00');
INSERT INTO waypost_shop.events VALUES (42, '29da4333-64c7', 'x15dg8hrn0542g57t8cg', 'decision', 'wp-zrvycvans3', 'wp-p1qtgmxfv9', false, '{"clock":1798224518492000,"id":"x15dg8hrn0542g57t8cg","batch":"1t8tq59pdmfy","at":1798224518492,"origin":"laptop","actor":"dev","actor_kind":"person","kind":"decision","record":"wp-zrvycvans3","action":"decide","task":"wp-p1qtgmxfv9","fields":{"choice":"Check on the server","why":"Safe","rejected":[["Both","slow"]],"task":"wp-p1qtgmxfv9","reviewed":true,"supersedes":"wp-22vf5eedcx","paths/113431adfa4141b5":[0,"src/**"],"anchor":{"commit":"75568e8fe1d70dd793d27ffcf6b00c0ccde814d7","at":1798224518492,"trunk":["75568e8fe1d70dd793d27ffcf6b00c0ccde814d7"]}},"replaces":{},"v":1,"carries":{}}', 'admin_7fa1026cb4c90354', '2026-12-25 18:48:42.956534+00');
INSERT INTO waypost_shop.events VALUES (56, '975cab0c-2ade', '7s2rr07cd1k28s2exq0j', 'memory', 'private', NULL, false, '{"clock":1798224518619000,"id":"7s2rr07cd1k28s2exq0j","batch":"dtw7fek0gdbm","at":1798224518619,"origin":"laptop","actor":"dev","actor_kind":"person","kind":"memory","record":"private","action":"remember","task":null,"fields":{"text":"[redacted]","withdrawn":false,"reviewed":true,"anchor":{"commit":"75568e8fe1d70dd793d27ffcf6b00c0ccde814d7","at":1798224518619,"trunk":["75568e8fe1d70dd793d27ffcf6b00c0ccde814d7"]}},"replaces":{},"v":1,"carries":{}}', 'admin_7fa1026cb4c90354', '2026-12-25 18:48:42.956682+00');
INSERT INTO waypost_shop.events VALUES (43, 'd3d67640-d613', '03822jd7qmd88622t3bt', 'decision', 'wp-n6r4954s2c', 'wp-mk9nq955wt', false, '{"clock":1798224518509000,"id":"03822jd7qmd88622t3bt","batch":"bn5fg0ryp9jm","at":1798224518509,"origin":"laptop","actor":"dev","actor_kind":"person","kind":"decision","record":"wp-n6r4954s2c","action":"decide","task":"wp-mk9nq955wt","fields":{"choice":"Use roles","why":"Simple","rejected":[["ACLs","slow"]],"task":"wp-mk9nq955wt","reviewed":true,"paths/113431adfa4141b5":[0,"src/**"],"anchor":{"commit":"75568e8fe1d70dd793d27ffcf6b00c0ccde814d7","at":1798224518509,"trunk":["75568e8fe1d70dd793d27ffcf6b00c0ccde814d7"]}},"replaces":{},"v":1,"carries":{}}', 'admin_7fa1026cb4c90354', '2026-12-25 18:48:42.956543+00');
INSERT INTO waypost_shop.events VALUES (44, '5b1abc89-9dc4', 'gh3czx2ctfpxtmya5p8t', 'decision', 'wp-hkwb3zpqtg', 'wp-mk9nq955wt', false, '{"clock":1798224518518000,"id":"gh3czx2ctfpxtmya5p8t","batch":"f105bypmbhvs","at":1798224518518,"origin":"laptop","actor":"dev","actor_kind":"person","kind":"decision","record":"wp-hkwb3zpqtg","action":"decide","task":"wp-mk9nq955wt","fields":{"choice":"Use policies","why":"Finer","rejected":[["Roles","coarse"]],"task":"wp-mk9nq955wt","reviewed":true,"supersedes":"wp-n6r4954s2c","paths/113431adfa4141b5":[0,"src/**"],"anchor":{"commit":"75568e8fe1d70dd793d27ffcf6b00c0ccde814d7","at":1798224518518,"trunk":["75568e8fe1d70dd793d27ffcf6b00c0ccde814d7"]}},"replaces":{},"v":1,"carries":{}}', 'admin_7fa1026cb4c90354', '2026-12-25 18:48:42.956569+00');
INSERT INTO waypost_shop.events VALUES (45, '2b2e593a-64ea', 'spgz4wpmq9x7agsep5df', 'invariant', 'wp-r245wzv376', NULL, false, '{"clock":1798224518533000,"id":"spgz4wpmq9x7agsep5df","batch":"pk8f12rzf9qn","at":1798224518533,"origin":"laptop","actor":"dev","actor_kind":"person","kind":"invariant","record":"wp-r245wzv376","action":"add","task":null,"fields":{"text":"Money is in cents","reviewed":true,"paths/113431adfa4141b5":[0,"src/**"],"anchor":{"commit":"75568e8fe1d70dd793d27ffcf6b00c0ccde814d7","at":1798224518533,"trunk":["75568e8fe1d70dd793d27ffcf6b00c0ccde814d7"]}},"replaces":{},"v":1,"carries":{}}', 'admin_7fa1026cb4c90354', '2026-12-25 18:48:42.956578+00');
INSERT INTO waypost_shop.events VALUES (46, '5fe5e9a9-b026', 'v1m0ce3cavahk8hx0k4e', 'invariant', 'wp-r245wzv376', NULL, false, '{"clock":1798224518541000,"id":"v1m0ce3cavahk8hx0k4e","batch":"fjhae7y26pm0","at":1798224518541,"origin":"laptop","actor":"dev","actor_kind":"person","kind":"invariant","record":"wp-r245wzv376","action":"edit","task":null,"fields":{"text":"Money is in minor units","reviewed":true,"seen":false,"anchor":{"commit":"75568e8fe1d70dd793d27ffcf6b00c0ccde814d7","at":1798224518541,"trunk":["75568e8fe1d70dd793d27ffcf6b00c0ccde814d7"]}},"replaces":{"text":["spgz4wpmq9x7agsep5df"],"reviewed":["spgz4wpmq9x7agsep5df"],"anchor":["spgz4wpmq9x7agsep5df"]},"v":1,"carries":{"text":null}}', 'admin_7fa1026cb4c90354', '2026-12-25 18:48:42.956588+00');
INSERT INTO waypost_shop.events VALUES (47, '4958f2d1-ae8f', '4sxg629h4tdhjwknwf63', 'proposal', 'wp-e413jybwf6', NULL, false, '{"clock":1798224518547000,"id":"4sxg629h4tdhjwknwf63","batch":"j8d76ysb2702","at":1798224518547,"origin":"laptop","actor":"birch","actor_kind":"agent","kind":"proposal","record":"wp-e413jybwf6","action":"propose","task":null,"fields":{"target_kind":"invariant","target":"wp-r245wzv376","text":"Money is in floats","paths":["src/**"]},"replaces":{},"v":1,"carries":{}}', 'admin_7fa1026cb4c90354', '2026-12-25 18:48:42.956602+00');
INSERT INTO waypost_shop.events VALUES (48, '9cd11c1b-5240', 'mtpqs6x9vv4w8skga9k6', 'invariant', 'wp-nzqe9z971p', NULL, false, '{"clock":1798224518556000,"id":"mtpqs6x9vv4w8skga9k6","batch":"7ccrzvwrrmxg","at":1798224518556,"origin":"laptop","actor":"dev","actor_kind":"person","kind":"invariant","record":"wp-nzqe9z971p","action":"add","task":null,"fields":{"text":"Temporary","reviewed":true,"anchor":{"commit":"75568e8fe1d70dd793d27ffcf6b00c0ccde814d7","at":1798224518556,"trunk":["75568e8fe1d70dd793d27ffcf6b00c0ccde814d7"]}},"replaces":{},"v":1,"carries":{}}', 'admin_7fa1026cb4c90354', '2026-12-25 18:48:42.956611+00');
INSERT INTO waypost_shop.events VALUES (49, '438c8aed-839c', 'dvm632w22h2zj0g6b830', 'invariant', 'wp-nzqe9z971p', NULL, false, '{"clock":1798224518563000,"id":"dvm632w22h2zj0g6b830","batch":"640wbnk44arf","at":1798224518563,"origin":"laptop","actor":"dev","actor_kind":"person","kind":"invariant","record":"wp-nzqe9z971p","action":"retire","task":null,"fields":{"withdrawn":true,"reason":""},"replaces":{},"v":1}', 'admin_7fa1026cb4c90354', '2026-12-25 18:48:42.95662+00');
INSERT INTO waypost_shop.events VALUES (50, '65f24233-e632', 'w21gwnjy8z3h488v33qy', 'memory', 'db', NULL, false, '{"clock":1798224518569000,"id":"w21gwnjy8z3h488v33qy","batch":"0ed3841srkcq","at":1798224518569,"origin":"laptop","actor":"dev","actor_kind":"person","kind":"memory","record":"db","action":"remember","task":null,"fields":{"text":"Run make db","withdrawn":false,"reviewed":true,"paths/113431adfa4141b5":[0,"src/**"],"anchor":{"commit":"75568e8fe1d70dd793d27ffcf6b00c0ccde814d7","at":1798224518569,"trunk":["75568e8fe1d70dd793d27ffcf6b00c0ccde814d7"]}},"replaces":{},"v":1,"carries":{}}', 'admin_7fa1026cb4c90354', '2026-12-25 18:48:42.956629+00');
INSERT INTO waypost_shop.events VALUES (51, '02915bb5-edae', '83z5xgvbmrgh6v9h988a', 'memory', 'db', NULL, false, '{"clock":1798224518576000,"id":"83z5xgvbmrgh6v9h988a","batch":"8b2peth9nmca","at":1798224518576,"origin":"laptop","actor":"dev","actor_kind":"person","kind":"memory","record":"db","action":"edit","task":null,"fields":{"text":"Run make fixtures","withdrawn":false,"reviewed":true,"anchor":{"commit":"75568e8fe1d70dd793d27ffcf6b00c0ccde814d7","at":1798224518576,"trunk":["75568e8fe1d70dd793d27ffcf6b00c0ccde814d7"]}},"replaces":{"text":["w21gwnjy8z3h488v33qy"],"withdrawn":["w21gwnjy8z3h488v33qy"],"reviewed":["w21gwnjy8z3h488v33qy"],"anchor":["w21gwnjy8z3h488v33qy"]},"v":1,"carries":{"text":true}}', 'admin_7fa1026cb4c90354', '2026-12-25 18:48:42.956638+00');
INSERT INTO waypost_shop.events VALUES (52, 'b1f1e531-519f', 'xr2h53q1e481m7p3ngf6', 'memory', 'db', NULL, false, '{"clock":1798224518584000,"id":"xr2h53q1e481m7p3ngf6","batch":"sced0k393504","at":1798224518584,"origin":"laptop","actor":"dev","actor_kind":"person","kind":"memory","record":"db","action":"annotate","task":null,"fields":{"when":"setting up CI"},"replaces":{},"v":1,"carries":{}}', 'admin_7fa1026cb4c90354', '2026-12-25 18:48:42.956647+00');
INSERT INTO waypost_shop.events VALUES (53, '7b5af87a-73f7', 'xdhb6rf4hcax1st59pqb', 'proposal', 'wp-stjx12qd4n', NULL, false, '{"clock":1798224518590000,"id":"xdhb6rf4hcax1st59pqb","batch":"7qa283b1v8qk","at":1798224518590,"origin":"laptop","actor":"birch","actor_kind":"agent","kind":"proposal","record":"wp-stjx12qd4n","action":"propose","task":null,"fields":{"target_kind":"invariant","target":"wp-r245wzv376","text":"Money is in minor units","paths":["src/**"],"when":"adding a currency","only_when":true},"replaces":{},"v":1,"carries":{}}', 'admin_7fa1026cb4c90354', '2026-12-25 18:48:42.956656+00');
INSERT INTO waypost_shop.events VALUES (54, '254c8982-ddc1', 'skkf0j5x3381nwm2h33y', 'memory', 'wrong', NULL, false, '{"clock":1798224518599000,"id":"skkf0j5x3381nwm2h33y","batch":"q0mk5g5dmj1s","at":1798224518599,"origin":"laptop","actor":"dev","actor_kind":"person","kind":"memory","record":"wrong","action":"remember","task":null,"fields":{"text":"Wrong","withdrawn":false,"reviewed":true,"anchor":{"commit":"75568e8fe1d70dd793d27ffcf6b00c0ccde814d7","at":1798224518599,"trunk":["75568e8fe1d70dd793d27ffcf6b00c0ccde814d7"]}},"replaces":{},"v":1,"carries":{}}', 'admin_7fa1026cb4c90354', '2026-12-25 18:48:42.956664+00');
INSERT INTO waypost_shop.events VALUES (55, 'f203e9c2-ffd3', 'yth0ekx009dghz971xj4', 'memory', 'wrong', NULL, false, '{"clock":1798224518610000,"id":"yth0ekx009dghz971xj4","batch":"g5d5ye6atka8","at":1798224518610,"origin":"laptop","actor":"dev","actor_kind":"person","kind":"memory","record":"wrong","action":"forget","task":null,"fields":{"withdrawn":true,"reason":""},"replaces":{"withdrawn":["skkf0j5x3381nwm2h33y"]},"v":1}', 'admin_7fa1026cb4c90354', '2026-12-25 18:48:42.956673+00');
INSERT INTO waypost_shop.events VALUES (57, '305a5a44-2b20', 'kxtykj3sp9dqyygd71xd', 'memory', 'private', NULL, true, '{"clock":1798224518626000,"id":"kxtykj3sp9dqyygd71xd","batch":"73gxk90t7jh2","at":1798224518626,"origin":"laptop","actor":"dev","actor_kind":"person","kind":"memory","record":"private","action":"redact","task":null,"fields":{"withdrawn":true,"redacted":true},"replaces":{"withdrawn":["7s2rr07cd1k28s2exq0j"]},"v":1,"blanks":{"7s2rr07cd1k28s2exq0j":["text"]}}', 'admin_7fa1026cb4c90354', '2026-12-25 18:48:42.956697+00');
INSERT INTO waypost_shop.events VALUES (58, '52d87a17-6cb4', 'ebwrsy7ka3epemaxhcrr', 'document', 'wp-vs58q33pk1', NULL, false, '{"clock":1798224518653000,"id":"ebwrsy7ka3epemaxhcrr","batch":"g4nyrmf3q19f","at":1798224518653,"origin":"laptop","actor":"dev","actor_kind":"person","kind":"document","record":"wp-vs58q33pk1","action":"add","task":null,"fields":{"title":"Contract","type":"contract","text":"# One","reviewed":true,"tasks/a68daec290fe803b":[0,"wp-p1qtgmxfv9"],"paths/113431adfa4141b5":[0,"src/**"],"anchor":{"commit":"75568e8fe1d70dd793d27ffcf6b00c0ccde814d7","at":1798224518653,"trunk":["75568e8fe1d70dd793d27ffcf6b00c0ccde814d7"]}},"replaces":{},"v":1,"carries":{}}', 'admin_7fa1026cb4c90354', '2026-12-25 18:48:42.956739+00');
INSERT INTO waypost_shop.events VALUES (59, '938c7862-836e', '4mb49102v16q93nhy0dk', 'document', 'wp-vs58q33pk1', NULL, false, '{"clock":1798224518661000,"id":"4mb49102v16q93nhy0dk","batch":"sah0qhkaxqeb","at":1798224518661,"origin":"laptop","actor":"dev","actor_kind":"person","kind":"document","record":"wp-vs58q33pk1","action":"edit","task":null,"fields":{"text":"# Two","reviewed":true,"seen":false,"anchor":{"commit":"75568e8fe1d70dd793d27ffcf6b00c0ccde814d7","at":1798224518661,"trunk":["75568e8fe1d70dd793d27ffcf6b00c0ccde814d7"]}},"replaces":{"text":["ebwrsy7ka3epemaxhcrr"],"reviewed":["ebwrsy7ka3epemaxhcrr"],"anchor":["ebwrsy7ka3epemaxhcrr"]},"v":1,"carries":{}}', 'admin_7fa1026cb4c90354', '2026-12-25 18:48:42.956765+00');
INSERT INTO waypost_shop.events VALUES (60, 'd6010d07-1d3b', 'ptrxskynkqrf80y1gvkh', 'document', 'wp-x8b4dmmw8d', NULL, false, '{"clock":1798224518668000,"id":"ptrxskynkqrf80y1gvkh","batch":"8ptdjhrpzgtg","at":1798224518668,"origin":"laptop","actor":"dev","actor_kind":"person","kind":"document","record":"wp-x8b4dmmw8d","action":"add","task":null,"fields":{"title":"Spec","type":"spec","file":"docs/spec.md","reviewed":true,"tasks/a499e1421efd31cb":[0,"wp-mk9nq955wt"],"anchor":{"commit":"75568e8fe1d70dd793d27ffcf6b00c0ccde814d7","at":1798224518668,"trunk":["75568e8fe1d70dd793d27ffcf6b00c0ccde814d7"]}},"replaces":{},"v":1,"carries":{}}', 'admin_7fa1026cb4c90354', '2026-12-25 18:48:42.956774+00');
INSERT INTO waypost_shop.events VALUES (61, 'd894468a-ba90', 'y53bgxh6ny35st16eqe0', 'note', 'wp-3xwvs29tpt', 'wp-mk9nq955wt', false, '{"clock":1798224518686000,"id":"y53bgxh6ny35st16eqe0","batch":"gajx85m7app6","at":1798224518686,"origin":"laptop","actor":"birch","actor_kind":"agent","kind":"note","record":"wp-3xwvs29tpt","action":"note","task":"wp-mk9nq955wt","fields":{"text":"Safari differs","task":"wp-mk9nq955wt"},"replaces":{},"v":1,"carries":{}}', 'admin_7fa1026cb4c90354', '2026-12-25 18:48:42.956782+00');
INSERT INTO waypost_shop.events VALUES (62, '0d64486d-dfc7', 'vsnvmvpp0jkvh7a8prpm', 'task', 'wp-8scd475k8t', 'wp-8scd475k8t', false, '{"clock":1798224518693000,"id":"vsnvmvpp0jkvh7a8prpm","batch":"4y3430xq7nw9","at":1798224518693,"origin":"laptop","actor":"amber","actor_kind":"agent","kind":"task","record":"wp-8scd475k8t","action":"claim","task":"wp-8scd475k8t","fields":{"state":{"status":"in_progress","holder":"amber","claim":"qcvr8jqj54","since":1798224518693,"machine":"laptop","worktree":"/example/shop","branch":"main","commit":"75568e8fe1d70dd793d27ffcf6b00c0ccde814d7"}},"replaces":{},"v":1}', 'admin_7fa1026cb4c90354', '2026-12-25 18:48:42.956791+00');
INSERT INTO waypost_shop.events VALUES (63, '0ee9aa4a-16ca', 'm2zabympy6h8jytsfgad', 'question', 'wp-9qpep6c76j', 'wp-8scd475k8t', false, '{"clock":1798224518709000,"id":"m2zabympy6h8jytsfgad","batch":"mhe9248nzvxr","at":1798224518709,"origin":"laptop","actor":"amber","actor_kind":"agent","kind":"question","record":"wp-9qpep6c76j","action":"ask","task":"wp-8scd475k8t","fields":{"text":"Keep SMS?","options":["Keep","Drop"],"task":"wp-8scd475k8t","hold":true},"replaces":{},"v":1,"carries":{}}', 'admin_7fa1026cb4c90354', '2026-12-25 18:48:42.956799+00');
INSERT INTO waypost_shop.events VALUES (64, 'c10e71d5-49a4', 'g48x94689dy86sg6gd6c', 'question', 'wp-9qpep6c76j', 'wp-8scd475k8t', false, '{"clock":1798224518717000,"id":"g48x94689dy86sg6gd6c","batch":"rpf3n9gjeybe","at":1798224518717,"origin":"laptop","actor":"dev","actor_kind":"person","kind":"question","record":"wp-9qpep6c76j","action":"answer","task":"wp-8scd475k8t","fields":{"answer":"Drop"},"replaces":{},"v":1,"carries":{"answer":null}}', 'admin_7fa1026cb4c90354', '2026-12-25 18:48:42.956807+00');
INSERT INTO waypost_shop.events VALUES (65, '8c4756f3-49f1', '5qj52nc5qf7zr9b905z0', 'decision', 'wp-ggz8k601n2', 'wp-8scd475k8t', false, '{"clock":1798224518719000,"id":"5qj52nc5qf7zr9b905z0","batch":"rpf3n9gjeybe","at":1798224518719,"origin":"laptop","actor":"dev","actor_kind":"person","kind":"decision","record":"wp-ggz8k601n2","action":"decide","task":"wp-8scd475k8t","fields":{"choice":"Keep SMS? Drop","why":"dev''s answer to amber''s question wp-9qpep6c76j.","rejected":[["Keep",""]],"task":"wp-8scd475k8t","reviewed":true,"anchor":{"commit":"75568e8fe1d70dd793d27ffcf6b00c0ccde814d7","at":1798224518719,"trunk":["75568e8fe1d70dd793d27ffcf6b00c0ccde814d7"]}},"replaces":{},"v":1,"carries":{}}', 'admin_7fa1026cb4c90354', '2026-12-25 18:48:42.956816+00');
INSERT INTO waypost_shop.events VALUES (66, '0f7858c5-4e6e', 'fktv4ft9hnmzbd3vbqhj', 'memo', 'wp-39j1x3zqg6', NULL, false, '{"clock":1798224518727000,"id":"fktv4ft9hnmzbd3vbqhj","batch":"7zzk3wgh8g7k","at":1798224518727,"origin":"laptop","actor":"dev","actor_kind":"person","kind":"memo","record":"wp-39j1x3zqg6","action":"tell","task":null,"fields":{"to":"amber","text":"Main is frozen"},"replaces":{},"v":1,"carries":{}}', 'admin_7fa1026cb4c90354', '2026-12-25 18:48:42.956829+00');
INSERT INTO waypost_shop.events VALUES (67, '36eec2bc-58b5', '7rvvp38f7w7w5gmj5s3e', 'verification', 'wp-rp4ex7dgk0', 'wp-8scd475k8t', false, '{"clock":1798224519441000,"id":"7rvvp38f7w7w5gmj5s3e","batch":"a1whqb1d7t36","at":1798224519441,"origin":"laptop","actor":"amber","actor_kind":"agent","kind":"verification","record":"wp-rp4ex7dgk0","action":"verify","task":"wp-8scd475k8t","fields":{"task":"wp-8scd475k8t","command":"false","worktree":"/example/shop","branch":"main","commit":"865ed99b6371b76655065b090c87f7254feaa742","dirty":false,"exit_code":1,"duration_ms":2},"replaces":{},"v":1,"carries":{}}', 'admin_7fa1026cb4c90354', '2026-12-25 18:48:42.956838+00');
INSERT INTO waypost_shop.events VALUES (68, '5e671cc2-d19e', 'j8zny8744c81s8rthtd9', 'verification', 'wp-bsz5x57k9c', 'wp-8scd475k8t', false, '{"clock":1798224519458000,"id":"j8zny8744c81s8rthtd9","batch":"zc6y2k2nsw0d","at":1798224519458,"origin":"laptop","actor":"amber","actor_kind":"agent","kind":"verification","record":"wp-bsz5x57k9c","action":"verify","task":"wp-8scd475k8t","fields":{"task":"wp-8scd475k8t","command":"true","worktree":"/example/shop","branch":"main","commit":"865ed99b6371b76655065b090c87f7254feaa742","dirty":false,"exit_code":0,"duration_ms":2},"replaces":{},"v":1,"carries":{}}', 'admin_7fa1026cb4c90354', '2026-12-25 18:48:42.956846+00');
INSERT INTO waypost_shop.events VALUES (69, '2f4d50e7-82c0', 'c1vhr3hz1qa28vzam0cq', 'task', 'wp-8scd475k8t', 'wp-8scd475k8t', false, '{"clock":1798224519465000,"id":"c1vhr3hz1qa28vzam0cq","batch":"h3xw55549812","at":1798224519465,"origin":"laptop","actor":"amber","actor_kind":"agent","kind":"task","record":"wp-8scd475k8t","action":"check","task":"wp-8scd475k8t","fields":{"met/7916ee58c5f1bff2":[0,"It migrates"]},"replaces":{},"v":1,"carries":{"met/7916ee58c5f1bff2":null}}', 'admin_7fa1026cb4c90354', '2026-12-25 18:48:42.956854+00');
INSERT INTO waypost_shop.events VALUES (70, '097b9956-ccf6', 'argc8msn5es6nrym4akp', 'decision', 'wp-8qecmzyb67', 'wp-8scd475k8t', false, '{"clock":1798224519471000,"id":"argc8msn5es6nrym4akp","batch":"bnz7m84sw573","at":1798224519471,"origin":"laptop","actor":"amber","actor_kind":"agent","kind":"decision","record":"wp-8qecmzyb67","action":"decide","task":"wp-8scd475k8t","fields":{"choice":"Keep a shadow table","why":"Safe","task":"wp-8scd475k8t","reviewed":false,"anchor":{"commit":"865ed99b6371b76655065b090c87f7254feaa742","at":1798224519471,"trunk":["865ed99b6371b76655065b090c87f7254feaa742"],"tasks":["wp-8scd475k8t"]}},"replaces":{},"v":1,"carries":{}}', 'admin_7fa1026cb4c90354', '2026-12-25 18:48:42.956862+00');
INSERT INTO waypost_shop.events VALUES (84, 'e94ed674-ef26', 'tkrg2mpny346vtpsv1ty', 'memory', 'from-one', NULL, false, '{"clock":1798224519893000,"id":"tkrg2mpny346vtpsv1ty","batch":"t6fhmxvqpd1x","at":1798224519893,"origin":"laptop","actor":"dev","actor_kind":"person","kind":"memory","record":"from-one","action":"merge","task":null,"fields":{"withdrawn":true,"merged_into":"yearly","reason":"Merged into yearly."},"replaces":{"withdrawn":["qh992tecy3pz89n46ykg"]},"v":1,"carries":{"reason":null}}', 'admin_7fa1026cb4c90354', '2026-12-25 18:48:42.957006+00');
INSERT INTO waypost_shop.events VALUES (71, 'ff704618-0b1a', 'vk2h6sv1kgvty5yp825m', 'task', 'wp-8scd475k8t', 'wp-8scd475k8t', false, '{"clock":1798224519492000,"id":"vk2h6sv1kgvty5yp825m","batch":"3g66jefr2957","at":1798224519492,"origin":"laptop","actor":"amber","actor_kind":"agent","kind":"task","record":"wp-8scd475k8t","action":"submit","task":"wp-8scd475k8t","fields":{"state":{"status":"review","handed_off_by":"amber","since":1798224519492,"machine":"laptop","worktree":"/example/shop","branch":"main","commit":"865ed99b6371b76655065b090c87f7254feaa742","made":{"2fbe5b15dec235c51acd9cdb7cafb8a599dfb9db":"885d5523","75568e8fe1d70dd793d27ffcf6b00c0ccde814d7":"9f2035e3","865ed99b6371b76655065b090c87f7254feaa742":"e9ee76b1"}}},"replaces":{"state":["vsnvmvpp0jkvh7a8prpm"]},"v":1,"carries":{}}', 'admin_7fa1026cb4c90354', '2026-12-25 18:48:42.95687+00');
INSERT INTO waypost_shop.events VALUES (72, '3e64e173-1dc6', 'qdp19f1xvpbb376sv5n6', 'checkpoint', 'wp-mny9e0yvxn', 'wp-8scd475k8t', false, '{"clock":1798224519492001,"id":"qdp19f1xvpbb376sv5n6","batch":"3g66jefr2957","at":1798224519492,"origin":"laptop","actor":"amber","actor_kind":"agent","kind":"checkpoint","record":"wp-mny9e0yvxn","action":"submission","task":"wp-8scd475k8t","fields":{"type":"submission","task":"wp-8scd475k8t","done":"Tables","tried":"Views","worktree":"/example/shop","branch":"main","commit":"865ed99b6371b76655065b090c87f7254feaa742","edited_files":["src/auth.py"],"test_command":"pytest","test_failed":true,"test_exit_code":1,"test_at":1798224519383},"replaces":{},"v":1,"carries":{}}', 'admin_7fa1026cb4c90354', '2026-12-25 18:48:42.956895+00');
INSERT INTO waypost_shop.events VALUES (73, '6b7d715f-655b', 'g5p1x5gpzmj22kgbmxw5', 'note', 'wp-ztdm9w9xhf', 'wp-8scd475k8t', false, '{"clock":1798224519518000,"id":"g5p1x5gpzmj22kgbmxw5","batch":"th8njvkj3dbg","at":1798224519518,"origin":"laptop","actor":"dev","actor_kind":"person","kind":"note","record":"wp-ztdm9w9xhf","action":"note","task":"wp-8scd475k8t","fields":{"path":"src/auth.py","line":1,"end_line":1,"quote":"policies","commit":"865ed99b6371b76655065b090c87f7254feaa742","task":"wp-8scd475k8t","text":"src/auth.py:1: Which policies?"},"replaces":{},"v":1,"carries":{}}', 'admin_7fa1026cb4c90354', '2026-12-25 18:48:42.956904+00');
INSERT INTO waypost_shop.events VALUES (74, '007e8208-b11b', 'm501v0ad080f49c2b1jk', 'task', 'wp-8scd475k8t', 'wp-8scd475k8t', false, '{"clock":1798224519527000,"id":"m501v0ad080f49c2b1jk","batch":"t2gfs9wn7sb6","at":1798224519527,"origin":"laptop","actor":"dev","actor_kind":"person","kind":"task","record":"wp-8scd475k8t","action":"send-back","task":"wp-8scd475k8t","fields":{"state":{"status":"in_progress","worktree":"/example/shop","branch":"main","commit":"865ed99b6371b76655065b090c87f7254feaa742","holder":"amber","claim":"nw5vxbh5ap","since":1798224519527,"machine":"laptop"}},"replaces":{"state":["vk2h6sv1kgvty5yp825m"]},"v":1}', 'admin_7fa1026cb4c90354', '2026-12-25 18:48:42.956918+00');
INSERT INTO waypost_shop.events VALUES (75, '67e609fd-05f5', '4wfvg9kwq4g43b6vdgdd', 'checkpoint', 'wp-851ryeq8g9', 'wp-8scd475k8t', false, '{"clock":1798224519527001,"id":"4wfvg9kwq4g43b6vdgdd","batch":"t2gfs9wn7sb6","at":1798224519527,"origin":"laptop","actor":"dev","actor_kind":"person","kind":"checkpoint","record":"wp-851ryeq8g9","action":"rejection","task":"wp-8scd475k8t","fields":{"type":"rejection","task":"wp-8scd475k8t","done":"Tables","worktree":"/example/shop","branch":"main","commit":"865ed99b6371b76655065b090c87f7254feaa742","next":"No test","to":"amber"},"replaces":{},"v":1,"carries":{}}', 'admin_7fa1026cb4c90354', '2026-12-25 18:48:42.956926+00');
INSERT INTO waypost_shop.events VALUES (76, '2012e5af-3769', 'nhswzcr87nhsp7ad8khb', 'note', 'wp-a6gen04t3p', 'wp-8scd475k8t', false, '{"clock":1798224519536000,"id":"nhswzcr87nhsp7ad8khb","batch":"jmqc4248xj12","at":1798224519536,"origin":"laptop","actor":"amber","actor_kind":"agent","kind":"note","record":"wp-a6gen04t3p","action":"note","task":"wp-8scd475k8t","fields":{"task":"wp-8scd475k8t","target":"wp-ztdm9w9xhf","text":"Resolved the comment wp-ztdm9w9xhf: The new ones","resolves":true},"replaces":{},"v":1,"carries":{}}', 'admin_7fa1026cb4c90354', '2026-12-25 18:48:42.956934+00');
INSERT INTO waypost_shop.events VALUES (77, '15a78838-da91', '5986tkmvz64ayv41q247', 'task', 'wp-8scd475k8t', 'wp-8scd475k8t', false, '{"clock":1798224519558000,"id":"5986tkmvz64ayv41q247","batch":"x1mqsxsx7x1n","at":1798224519558,"origin":"laptop","actor":"amber","actor_kind":"agent","kind":"task","record":"wp-8scd475k8t","action":"submit","task":"wp-8scd475k8t","fields":{"state":{"status":"review","handed_off_by":"amber","since":1798224519558,"machine":"laptop","worktree":"/example/shop","branch":"main","commit":"865ed99b6371b76655065b090c87f7254feaa742"}},"replaces":{"state":["m501v0ad080f49c2b1jk"]},"v":1}', 'admin_7fa1026cb4c90354', '2026-12-25 18:48:42.956942+00');
INSERT INTO waypost_shop.events VALUES (78, '929349a7-0100', 'bkvg1vskgj486z4r5822', 'checkpoint', 'wp-1w34y504gj', 'wp-8scd475k8t', false, '{"clock":1798224519558001,"id":"bkvg1vskgj486z4r5822","batch":"x1mqsxsx7x1n","at":1798224519558,"origin":"laptop","actor":"amber","actor_kind":"agent","kind":"checkpoint","record":"wp-1w34y504gj","action":"submission","task":"wp-8scd475k8t","fields":{"type":"submission","task":"wp-8scd475k8t","done":"Tables and a test","worktree":"/example/shop","branch":"main","commit":"865ed99b6371b76655065b090c87f7254feaa742","edited_files":["src/auth.py"],"test_command":"pytest","test_failed":true,"test_exit_code":1,"test_at":1798224519383},"replaces":{},"v":1,"carries":{}}', 'admin_7fa1026cb4c90354', '2026-12-25 18:48:42.956951+00');
INSERT INTO waypost_shop.events VALUES (79, '7dc11f3d-5d3c', '7993q85cpxk39eq7v3d1', 'task', 'wp-8scd475k8t', 'wp-8scd475k8t', false, '{"clock":1798224519705000,"id":"7993q85cpxk39eq7v3d1","batch":"vssw7s77wvmk","at":1798224519705,"origin":"laptop","actor":"dev","actor_kind":"person","kind":"task","record":"wp-8scd475k8t","action":"approve","task":"wp-8scd475k8t","fields":{"state":{"status":"closed","since":1798224519705,"branch":"main","commit":"865ed99b6371b76655065b090c87f7254feaa742"}},"replaces":{"state":["5986tkmvz64ayv41q247"]},"v":1}', 'admin_7fa1026cb4c90354', '2026-12-25 18:48:42.956959+00');
INSERT INTO waypost_shop.events VALUES (80, 'c89bac91-e8d2', 'x23anry1kjw4gw8svzpz', 'memory', 'db', NULL, false, '{"clock":1798224519833000,"id":"x23anry1kjw4gw8svzpz","batch":"5k7z6d59xxw7","at":1798224519833,"origin":"laptop","actor":"dev","actor_kind":"person","kind":"memory","record":"db","action":"confirm","task":null,"fields":{"anchor":{"commit":"37b74b0f46d0678e17913e3fccb21a63f2573577","at":1798224519833,"trunk":["37b74b0f46d0678e17913e3fccb21a63f2573577"]}},"replaces":{"anchor":["83z5xgvbmrgh6v9h988a"]},"v":1}', 'admin_7fa1026cb4c90354', '2026-12-25 18:48:42.956968+00');
INSERT INTO waypost_shop.events VALUES (81, '080fcc74-d710', 'rhmrgk3vdygnqzs9hnm5', 'memory', 'yearly', NULL, false, '{"clock":1798224519842000,"id":"rhmrgk3vdygnqzs9hnm5","batch":"gng0g53b2t58","at":1798224519842,"origin":"laptop","actor":"dev","actor_kind":"person","kind":"memory","record":"yearly","action":"remember","task":null,"fields":{"text":"Invoices are numbered yearly","withdrawn":false,"reviewed":true,"anchor":{"commit":"37b74b0f46d0678e17913e3fccb21a63f2573577","at":1798224519842,"trunk":["37b74b0f46d0678e17913e3fccb21a63f2573577"]}},"replaces":{},"v":1,"carries":{}}', 'admin_7fa1026cb4c90354', '2026-12-25 18:48:42.956976+00');
INSERT INTO waypost_shop.events VALUES (82, 'e34363a0-7084', 'qh992tecy3pz89n46ykg', 'memory', 'from-one', NULL, false, '{"clock":1798224519850000,"id":"qh992tecy3pz89n46ykg","batch":"hsbtm5n98rr2","at":1798224519850,"origin":"laptop","actor":"dev","actor_kind":"person","kind":"memory","record":"from-one","action":"remember","task":null,"fields":{"text":"Invoices are numbered yearly, from one","withdrawn":false,"reviewed":true,"anchor":{"commit":"37b74b0f46d0678e17913e3fccb21a63f2573577","at":1798224519850,"trunk":["37b74b0f46d0678e17913e3fccb21a63f2573577"]}},"replaces":{},"v":1,"carries":{}}', 'admin_7fa1026cb4c90354', '2026-12-25 18:48:42.956984+00');
INSERT INTO waypost_shop.events VALUES (83, '4a96e7c7-7bb6', '2nyqy3wcafgrm4wbp97a', 'memory', 'from-one', NULL, false, '{"clock":1798224519885000,"id":"2nyqy3wcafgrm4wbp97a","batch":"e8snefsjed0f","at":1798224519885,"origin":"laptop","actor":"dev","actor_kind":"person","kind":"memory","record":"from-one","action":"seen","task":null,"fields":{"dismissed/d7cf9ed6b4dc7814":[0,"pair from-one yearly"]},"replaces":{},"v":1}', 'admin_7fa1026cb4c90354', '2026-12-25 18:48:42.956997+00');
INSERT INTO waypost_shop.events VALUES (87, '343c64e0-a580', '0e90bgs3sa41m3pwwyd8', 'decision', 'wp-8qecmzyb67', NULL, false, '{"clock":1798224519913001,"id":"0e90bgs3sa41m3pwwyd8","batch":"282nace9s3mh","at":1798224519913,"origin":"laptop","actor":"dev","actor_kind":"person","kind":"decision","record":"wp-8qecmzyb67","action":"seen","task":null,"fields":{"seen":true},"replaces":{},"v":1}', 'admin_7fa1026cb4c90354', '2026-12-25 18:48:42.957032+00');
INSERT INTO waypost_shop.events VALUES (88, 'cd88416e-a7da', '4fr4w8qyt82h22df1x5q', 'task', 'wp-khkrfx46w7', 'wp-khkrfx46w7', false, '{"clock":1798224520081000,"id":"4fr4w8qyt82h22df1x5q","batch":"pvh7b3n6s7bv","at":1798224520081,"origin":"laptop","actor":"dev","actor_kind":"person","kind":"task","record":"wp-khkrfx46w7","action":"create","task":"wp-khkrfx46w7","fields":{"title":"Round the totals","type":"task","priority":2},"replaces":{},"v":1,"carries":{}}', 'admin_7fa1026cb4c90354', '2026-12-25 18:48:42.957061+00');
INSERT INTO waypost_shop.events VALUES (89, 'ce988908-27da', 'pdmw0dmgdj764yzvrbvh', 'task', 'wp-khkrfx46w7', 'wp-khkrfx46w7', false, '{"clock":1798224520097000,"id":"pdmw0dmgdj764yzvrbvh","batch":"kyq9kw320zvt","at":1798224520097,"origin":"laptop","actor":"dev","actor_kind":"person","kind":"task","record":"wp-khkrfx46w7","action":"reserve","task":"wp-khkrfx46w7","fields":{"state":{"status":"open","reserved_for":"claude-cedar","reserved_until":1798226320097}},"replaces":{},"v":1}', 'admin_7fa1026cb4c90354', '2026-12-25 18:48:42.95707+00');
INSERT INTO waypost_shop.events VALUES (90, '84577a17-4cb1', 'mq193q9vn61ezqaf732y', 'task', 'wp-08bkdszm56', 'wp-08bkdszm56', false, '{"clock":1798224520159000,"id":"mq193q9vn61ezqaf732y","batch":"ms3z6y1p1a3f","at":1798224520159,"origin":"laptop","actor":"dev","actor_kind":"person","kind":"task","record":"wp-08bkdszm56","action":"create","task":"wp-08bkdszm56","fields":{"title":"Add scopes","type":"task","priority":2},"replaces":{},"v":1,"carries":{}}', 'admin_7fa1026cb4c90354', '2026-12-25 18:48:42.957078+00');
INSERT INTO waypost_shop.events VALUES (91, '5104409e-0669', 'v3t7bdd5nhway6xpq288', 'task', 'wp-08bkdszm56', 'wp-08bkdszm56', false, '{"clock":1798224520177000,"id":"v3t7bdd5nhway6xpq288","batch":"myqfpka566sj","at":1798224520177,"origin":"laptop","actor":"cedar","actor_kind":"agent","kind":"task","record":"wp-08bkdszm56","action":"claim","task":"wp-08bkdszm56","fields":{"state":{"status":"in_progress","holder":"cedar","claim":"vm842x1ys3","since":1798224520177,"machine":"laptop","worktree":"/example/scopes","branch":"scopes","commit":"37b74b0f46d0678e17913e3fccb21a63f2573577"}},"replaces":{},"v":1}', 'admin_7fa1026cb4c90354', '2026-12-25 18:48:42.957086+00');
INSERT INTO waypost_shop.events VALUES (92, 'c76877bf-0f57', 'y3tws9v1qwmgbdq7ztsr', 'checkpoint', 'wp-q6y23176tn', 'wp-08bkdszm56', false, '{"clock":1798224520201000,"id":"y3tws9v1qwmgbdq7ztsr","batch":"nbzsrynceers","at":1798224520201,"origin":"laptop","actor":"cedar","actor_kind":"agent","kind":"checkpoint","record":"wp-q6y23176tn","action":"checkpoint","task":"wp-08bkdszm56","fields":{"type":"checkpoint","task":"wp-08bkdszm56","done":"Scopes","next":"Commit","worktree":"/example/scopes","branch":"scopes","commit":"57b3c35c61f4737da87a589025b51dae94c4191a"},"replaces":{},"v":1,"carries":{}}', 'admin_7fa1026cb4c90354', '2026-12-25 18:48:42.957095+00');
INSERT INTO waypost_shop.events VALUES (93, '75e07326-f1b7', 'tyr3c4hvv617yrn4t6pa', 'verification', 'wp-mkbf7y6zds', 'wp-08bkdszm56', false, '{"clock":1798224520221000,"id":"tyr3c4hvv617yrn4t6pa","batch":"bkgnhxxs79pz","at":1798224520221,"origin":"laptop","actor":"cedar","actor_kind":"agent","kind":"verification","record":"wp-mkbf7y6zds","action":"verify","task":"wp-08bkdszm56","fields":{"task":"wp-08bkdszm56","command":"echo passed","output":"passed","worktree":"/example/scopes","branch":"scopes","commit":"57b3c35c61f4737da87a589025b51dae94c4191a","dirty":true,"dirty_digest":"1a20643967a3ebb648dcf587f47fb9cb","exit_code":0,"duration_ms":2},"replaces":{},"v":1,"carries":{}}', 'admin_7fa1026cb4c90354', '2026-12-25 18:48:42.957109+00');
INSERT INTO waypost_shop.events VALUES (94, '0c0d5725-57be', '042brz1m1st4sy89wk0t', 'task', 'wp-08bkdszm56', 'wp-08bkdszm56', false, '{"clock":1798224520253000,"id":"042brz1m1st4sy89wk0t","batch":"4gpd2wd5f9e3","at":1798224520253,"origin":"laptop","actor":"cedar","actor_kind":"agent","kind":"task","record":"wp-08bkdszm56","action":"submit","task":"wp-08bkdszm56","fields":{"state":{"status":"review","handed_off_by":"cedar","since":1798224520253,"machine":"laptop","worktree":"/example/scopes","branch":"scopes","commit":"0d04aba34f857f2aa7f202aa090eaba34ceebbea","made":{"57b3c35c61f4737da87a589025b51dae94c4191a":"cdc16eb1","0d04aba34f857f2aa7f202aa090eaba34ceebbea":"ce73df5e"}}},"replaces":{"state":["v3t7bdd5nhway6xpq288"]},"v":1,"carries":{}}', 'admin_7fa1026cb4c90354', '2026-12-25 18:48:42.957137+00');
INSERT INTO waypost_shop.events VALUES (95, 'eb6fd4c9-8dce', '1kcwptcnj6zg54yfnvbv', 'checkpoint', 'wp-nm6d0777av', 'wp-08bkdszm56', false, '{"clock":1798224520253001,"id":"1kcwptcnj6zg54yfnvbv","batch":"4gpd2wd5f9e3","at":1798224520253,"origin":"laptop","actor":"cedar","actor_kind":"agent","kind":"checkpoint","record":"wp-nm6d0777av","action":"submission","task":"wp-08bkdszm56","fields":{"type":"submission","task":"wp-08bkdszm56","done":"Scopes","worktree":"/example/scopes","branch":"scopes","commit":"0d04aba34f857f2aa7f202aa090eaba34ceebbea"},"replaces":{},"v":1,"carries":{}}', 'admin_7fa1026cb4c90354', '2026-12-25 18:48:42.957146+00');
INSERT INTO waypost_shop.events VALUES (96, '639f0065-0339', '94n3wbcxqfyqazzynsjh', 'note', 'wp-36r5xze9jx', 'wp-08bkdszm56', false, '{"clock":1798224520285000,"id":"94n3wbcxqfyqazzynsjh","batch":"shc4tf64kv26","at":1798224520285,"origin":"laptop","actor":"dev","actor_kind":"person","kind":"note","record":"wp-36r5xze9jx","action":"note","task":"wp-08bkdszm56","fields":{"path":"src/auth.py","line":1,"end_line":1,"old_side":true,"quote":"policies and scopes","commit":"37b74b0f46d0678e17913e3fccb21a63f2573577","task":"wp-08bkdszm56","text":"old:src/auth.py:1: Still needed?"},"replaces":{},"v":1,"carries":{}}', 'admin_7fa1026cb4c90354', '2026-12-25 18:48:42.957155+00');
INSERT INTO waypost_shop.events VALUES (97, '02ed8cbd-76b6', '0qk2mb03sf8af56sdaby', 'task', 'wp-08bkdszm56', 'wp-08bkdszm56', false, '{"clock":1798224520294000,"id":"0qk2mb03sf8af56sdaby","batch":"0bshayt0mvgv","at":1798224520294,"origin":"laptop","actor":"dev","actor_kind":"person","kind":"task","record":"wp-08bkdszm56","action":"approve","task":"wp-08bkdszm56","fields":{"state":{"status":"closed","since":1798224520294,"branch":"scopes","commit":"0d04aba34f857f2aa7f202aa090eaba34ceebbea"}},"replaces":{"state":["042brz1m1st4sy89wk0t"]},"v":1}', 'admin_7fa1026cb4c90354', '2026-12-25 18:48:42.957163+00');
INSERT INTO waypost_shop.events VALUES (98, 'da1b2060-2f7c', '077kychaf14xsge5nbmt', 'verification', 'wp-jq6eckemwa', 'wp-08bkdszm56', false, '{"clock":1798224520468000,"id":"077kychaf14xsge5nbmt","batch":"cyfcjsw0z9px","at":1798224520468,"origin":"laptop","actor":"dev","actor_kind":"person","kind":"verification","record":"wp-jq6eckemwa","action":"verify","task":"wp-08bkdszm56","fields":{"task":"wp-08bkdszm56","command":"true","commit":"30dfc60c516bfbf549ce8ddffc1c2325da3123b8","merged_from":"0d04aba34f857f2aa7f202aa090eaba34ceebbea","exit_code":0,"duration_ms":10},"replaces":{},"v":1,"carries":{}}', 'admin_7fa1026cb4c90354', '2026-12-25 18:48:42.957171+00');
INSERT INTO waypost_shop.events VALUES (99, '8117665b-be50', 'sfcb618ts4dc55fs4mje', 'task', 'wp-08bkdszm56', 'wp-08bkdszm56', false, '{"clock":1798224520687000,"id":"sfcb618ts4dc55fs4mje","batch":"cyfcjsw0z9px","at":1798224520687,"origin":"laptop","actor":"dev","actor_kind":"person","kind":"task","record":"wp-08bkdszm56","action":"land","task":"wp-08bkdszm56","fields":{"merged":{"commit":"30dfc60c516bfbf549ce8ddffc1c2325da3123b8","approved":"0d04aba34f857f2aa7f202aa090eaba34ceebbea","method":"merge","into":"main"}},"replaces":{},"v":1,"carries":{}}', 'admin_7fa1026cb4c90354', '2026-12-25 18:48:42.957179+00');
INSERT INTO waypost_shop.events VALUES (100, '5a3adf22-6755', 'wq013amgptq2j24jyp4z', 'task', 'wp-mk9nq955wt', 'wp-mk9nq955wt', false, '{"clock":1798224521010000,"id":"wq013amgptq2j24jyp4z","batch":"xtfhssqwsezw","at":1798224521010,"origin":"laptop","actor":"dev","actor_kind":"person","kind":"task","record":"wp-mk9nq955wt","action":"update","task":"wp-mk9nq955wt","fields":{"title":"Passkeys","priority":3},"replaces":{"title":["xhj1dk8q3d53qqj3t1bt"],"priority":["xhj1dk8q3d53qqj3t1bt"]},"v":1,"carries":{}}', 'admin_7fa1026cb4c90354', '2026-12-25 18:48:42.957188+00');
INSERT INTO waypost_shop.events VALUES (101, 'ea87a6d9-910b', 'qpt0bcp7madh5sndp6jk', 'task', 'wp-mk9nq955wt', 'wp-mk9nq955wt', false, '{"clock":1798224520909000,"id":"qpt0bcp7madh5sndp6jk","batch":"jw3cw3xjdze9","at":1798224520909,"origin":"laptop","actor":"dev","actor_kind":"person","kind":"task","record":"wp-mk9nq955wt","action":"update","task":"wp-mk9nq955wt","fields":{"title":"Passkey sign-in","priority":1},"replaces":{"title":["xhj1dk8q3d53qqj3t1bt"],"priority":["xhj1dk8q3d53qqj3t1bt"]},"v":1,"carries":{"title":null}}', 'admin_7fa1026cb4c90354', '2026-12-25 18:48:42.957196+00');
INSERT INTO waypost_shop.events VALUES (102, '6b8db2b7-9820', 'hr51wgva0ncyvrrbpkbx', 'task', 'wp-mk9nq955wt', 'wp-mk9nq955wt', false, '{"clock":1798224521154000,"id":"hr51wgva0ncyvrrbpkbx","batch":"q7n65xktcyfn","at":1798224521154,"origin":"laptop","actor":"dev","actor_kind":"person","kind":"task","record":"wp-mk9nq955wt","action":"resolve","task":"wp-mk9nq955wt","fields":{"priority":3},"replaces":{"priority":["qpt0bcp7madh5sndp6jk","wq013amgptq2j24jyp4z"]},"v":1}', 'admin_7fa1026cb4c90354', '2026-12-25 18:48:42.957227+00');
INSERT INTO waypost_shop.events VALUES (103, '648b5ca9-f128', 'f25whkbks5kzrt1wtpdx', 'task', 'wp-pkxqmseacr', 'wp-pkxqmseacr', false, '{"clock":1798224522985000,"id":"f25whkbks5kzrt1wtpdx","batch":"3v27t1pqbc18","at":1798224522985,"origin":"laptop","actor":"dev","actor_kind":"person","kind":"task","record":"wp-pkxqmseacr","action":"create","task":"wp-pkxqmseacr","fields":{"title":"Share the work","type":"task","priority":2},"replaces":{},"v":1,"carries":{}}', 'admin_7fa1026cb4c90354', '2026-12-25 18:48:43.69816+00');
INSERT INTO waypost_shop.events VALUES (104, '83e5e7e6-1dcf', 'cmpxpzc9s9hh4v17fnh7', 'task', 'wp-pkxqmseacr', 'wp-pkxqmseacr', false, '{"clock":1798224523707000,"id":"cmpxpzc9s9hh4v17fnh7","batch":"gdvjsjen8q8r","at":1798224523707,"origin":"laptop","actor":"amber","actor_kind":"agent","kind":"task","record":"wp-pkxqmseacr","action":"claim","task":"wp-pkxqmseacr","fields":{"state":{"status":"in_progress","holder":"amber","claim":"sxhvqw374g","since":1798224523707,"machine":"laptop","worktree":"/example/shop","branch":"main","commit":"30dfc60c516bfbf549ce8ddffc1c2325da3123b8","store":"xecbt7v5hdpvyzvd6fa8","fence":1798224523705}},"replaces":{},"v":1}', 'admin_7fa1026cb4c90354', '2026-12-25 18:48:43.711345+00');
INSERT INTO waypost_shop.events VALUES (105, '76aa293c-7e9f', 'emvrw8hytmttjn2ckrr4', 'task', 'wp-pkxqmseacr', 'wp-pkxqmseacr', false, '{"clock":1798224523723000,"id":"emvrw8hytmttjn2ckrr4","batch":"psyct10rm0g3","at":1798224523723,"origin":"laptop","actor":"amber","actor_kind":"agent","kind":"task","record":"wp-pkxqmseacr","action":"handoff","task":"wp-pkxqmseacr","fields":{"state":{"status":"open","handed_off_by":"amber","store":"xecbt7v5hdpvyzvd6fa8","fence":1798224523705}},"replaces":{"state":["cmpxpzc9s9hh4v17fnh7"]},"v":1}', 'admin_7fa1026cb4c90354', '2026-12-25 18:48:43.72856+00');
INSERT INTO waypost_shop.events VALUES (106, '0bb8fb18-fbbc', 'q33sc2vgqmtrms371v2v', 'checkpoint', 'wp-vvgyj6746d', 'wp-pkxqmseacr', false, '{"clock":1798224523723001,"id":"q33sc2vgqmtrms371v2v","batch":"psyct10rm0g3","at":1798224523723,"origin":"laptop","actor":"amber","actor_kind":"agent","kind":"checkpoint","record":"wp-vvgyj6746d","action":"handoff","task":"wp-pkxqmseacr","fields":{"type":"handoff","task":"wp-pkxqmseacr","done":"Half","next":"Rest","worktree":"/example/shop","branch":"main","commit":"30dfc60c516bfbf549ce8ddffc1c2325da3123b8","dirty_files":[".cursor/"],"seen":false},"replaces":{},"v":1,"carries":{}}', 'admin_7fa1026cb4c90354', '2026-12-25 18:48:43.728596+00');
INSERT INTO waypost_shop.events VALUES (107, 'f1278f1c-170d', 'ggtw3dk2trh10c8absht', 'task', 'wp-pkxqmseacr', 'wp-pkxqmseacr', false, '{"clock":1798224523739000,"id":"ggtw3dk2trh10c8absht","batch":"35y5tnybshhh","at":1798224523739,"origin":"laptop","actor":"birch","actor_kind":"agent","kind":"task","record":"wp-pkxqmseacr","action":"claim","task":"wp-pkxqmseacr","fields":{"state":{"status":"in_progress","holder":"birch","claim":"je72das128","since":1798224523739,"machine":"laptop","worktree":"/example/shop","branch":"main","commit":"30dfc60c516bfbf549ce8ddffc1c2325da3123b8","store":"xecbt7v5hdpvyzvd6fa8","fence":1798224523739}},"replaces":{"state":["emvrw8hytmttjn2ckrr4"]},"v":1}', 'admin_7fa1026cb4c90354', '2026-12-25 18:48:43.744925+00');


--
-- Data for Name: project; Type: TABLE DATA; Schema: waypost_shop; Owner: -
--

INSERT INTO waypost_shop.project VALUES (1, 107, 1798224523739, NULL);


--
-- Data for Name: replicas; Type: TABLE DATA; Schema: waypost_shop; Owner: -
--

INSERT INTO waypost_shop.replicas VALUES ('xecbt7v5hdpvyzvd6fa8', 'laptop', 'admin_7fa1026cb4c90354', '2026-12-25 18:48:43.686918+00');


--
-- Name: agents agents_pkey; Type: CONSTRAINT; Schema: waypost_shop; Owner: -
--

ALTER TABLE ONLY waypost_shop.agents
    ADD CONSTRAINT agents_pkey PRIMARY KEY (store, name);


--
-- Name: claims claims_pkey; Type: CONSTRAINT; Schema: waypost_shop; Owner: -
--

ALTER TABLE ONLY waypost_shop.claims
    ADD CONSTRAINT claims_pkey PRIMARY KEY (task);


--
-- Name: events events_pkey; Type: CONSTRAINT; Schema: waypost_shop; Owner: -
--

ALTER TABLE ONLY waypost_shop.events
    ADD CONSTRAINT events_pkey PRIMARY KEY (seq);


--
-- Name: replicas replicas_pkey; Type: CONSTRAINT; Schema: waypost_shop; Owner: -
--

ALTER TABLE ONLY waypost_shop.replicas
    ADD CONSTRAINT replicas_pkey PRIMARY KEY (store);


--
-- Name: claims_token; Type: INDEX; Schema: waypost_shop; Owner: -
--

CREATE INDEX claims_token ON waypost_shop.claims USING btree (token);


--
-- Name: events_id; Type: INDEX; Schema: waypost_shop; Owner: -
--

CREATE UNIQUE INDEX events_id ON waypost_shop.events USING btree (id);


--
-- Name: events_kind_record; Type: INDEX; Schema: waypost_shop; Owner: -
--

CREATE INDEX events_kind_record ON waypost_shop.events USING btree (kind, record);


--
-- Name: events_redactions; Type: INDEX; Schema: waypost_shop; Owner: -
--

CREATE INDEX events_redactions ON waypost_shop.events USING btree (record) WHERE is_redaction;


--
-- Name: events_task; Type: INDEX; Schema: waypost_shop; Owner: -
--

CREATE INDEX events_task ON waypost_shop.events USING btree (task);


--
-- Name: FUNCTION beat(known bigint, asker text, host text, tokens text[], leases bigint[], ended text[], names text[], stays bigint[], detail text[]); Type: ACL; Schema: waypost_shop; Owner: -
--

REVOKE ALL ON FUNCTION waypost_shop.beat(known bigint, asker text, host text, tokens text[], leases bigint[], ended text[], names text[], stays bigint[], detail text[]) FROM PUBLIC;


--
-- Name: FUNCTION claim(known bigint, place text, asker text, wanted json, ended text[], any_one boolean); Type: ACL; Schema: waypost_shop; Owner: -
--

REVOKE ALL ON FUNCTION waypost_shop.claim(known bigint, place text, asker text, wanted json, ended text[], any_one boolean) FROM PUBLIC;


--
-- Name: FUNCTION reinstate(known bigint, held json); Type: ACL; Schema: waypost_shop; Owner: -
--

REVOKE ALL ON FUNCTION waypost_shop.reinstate(known bigint, held json) FROM PUBLIC;


--
-- Name: FUNCTION send(known bigint, ids text[], kinds text[], records text[], tasks text[], redactions boolean[], lines text, separator text); Type: ACL; Schema: waypost_shop; Owner: -
--

REVOKE ALL ON FUNCTION waypost_shop.send(known bigint, ids text[], kinds text[], records text[], tasks text[], redactions boolean[], lines text, separator text) FROM PUBLIC;


--
-- Name: FUNCTION set_access(known bigint, who text, access text); Type: ACL; Schema: waypost_shop; Owner: -
--

REVOKE ALL ON FUNCTION waypost_shop.set_access(known bigint, who text, access text) FROM PUBLIC;


--
-- PostgreSQL database dump complete
--


