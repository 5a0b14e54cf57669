//! Bodies from tables, as spreadsheets save them and as people get them wrong.

use rockfall::{Error, Scene};

const GRAINS: &str = "x,y,z,radius,vy,material,name\n0.5,1.25,-2,0.125,-1.5,glass,a\n1500,0,0,0.25,,,\n";
const MATERIALS: &str = r#""version": 1, "materials": {"glass": {"density": 2500, "friction": 0.2}}"#;

fn load_as(table: &str, bytes: impl AsRef<[u8]>) -> Result<Scene, Error> {
    let folder = tempfile::tempdir().unwrap();
    let entry = format!(r#"{{"shape": {{"type": "sphere"}}, "restitution": 0.5, "table": {table}}}"#);
    let action = r#""actions": [{"step": 1, "type": "remove", "body": "a"}]"#;
    std::fs::write(folder.path().join("s.json"), format!(r#"{{{MATERIALS}, "bodies": [{entry}], {action}}}"#)).unwrap();
    std::fs::write(folder.path().join("grains.csv"), bytes).unwrap();
    Scene::load(folder.path().join("s.json"))
}

fn load(bytes: impl AsRef<[u8]>) -> Result<Scene, Error> {
    load_as(r#""grains.csv""#, bytes)
}

fn wanted() -> Scene {
    let text = format!(
        r#"{{{MATERIALS}, "actions": [{{"step": 1, "type": "remove", "body": 0}}], "bodies": [
            {{"shape": {{"type": "sphere", "radius": 0.125}}, "restitution": 0.5, "position": [0.5, 1.25, -2],
              "velocity": [0, -1.5, 0], "material": "glass"}},
            {{"shape": {{"type": "sphere", "radius": 0.25}}, "restitution": 0.5, "position": [1500, 0, 0]}}]}}"#
    );
    Scene::parse(&text).unwrap()
}

#[test]
fn ordinary_tables_read_the_same() {
    let german = GRAINS.replace(',', ";").replace('.', ",");
    for text in [
        GRAINS.into(),
        format!("\u{feff}sep=;\r\nSand, batch 3;;\r\n\r\n{};;;;;;\r\n", german.replace('\n', ";;\r\n")),
        german.replace(';', "\t").replace("1500", "1.500,0").replace('\n', "\r"),
        GRAINS.to_uppercase().replace(",A", ", \"a\"").replace("1500", "\"1,500.0\"").replace("-2", "\u{2212}2E0"),
        GRAINS.replace("x,y,z,radius,vy", "\"Points:0\",\"Points:1\",\"Points:2\",R,Velocity:1"),
        ",ID,X (mm),y_cm,Z [m],Diameter / mm,vy_mm_s,material,name\n\
         0,7,500,125,-2,250,-1500,glass,a\n1,8,1.5e6,0,0,500,0"
            .into(),
    ] {
        assert_eq!(load(&text).unwrap(), wanted(), "{text}");
    }
    let utf16 = Vec::from_iter(format!("\u{feff}{german}").encode_utf16().flat_map(u16::to_le_bytes));
    assert_eq!(load(utf16).unwrap(), wanted());
    let told = r#"{"file": "grains.csv", "units": "mm", "decimal": ",", "columns": {"größe": "radius", "Note": null}}"#;
    let text = "x;y;z;Größe;vy;material;name;note\n\
                500;1.250;-2.000;125;-1.500;glass;a;\"two\nlines\"\n1.500.000;0;0;250;0";
    assert_eq!(load_as(told, text).unwrap(), wanted());
}

#[test]
fn mistakes_in_a_table_are_placed() {
    for (text, words) in [
        (String::new(), "no row of headings"),
        (GRAINS.split_once('\n').unwrap().1.into(), "no row of headings"),
        ("x,y,z,radius\n".into(), "no row under"),
        (
            GRAINS.replace("radius", "raduis"),
            "line 1, column 4 (`raduis`): the heading is not known; did you mean `radius`",
        ),
        (GRAINS.replace("vy", "diameter"), "column 5 (`diameter`): `radius` gives this already"),
        (GRAINS.replace("vy", "qx"), "needs all of"),
        (GRAINS.replace("radius", "radius (mm)"), "column 1 (`x`): needs a unit"),
        (GRAINS.replace("vy", "vy (mph)"), "`mph`"),
        (GRAINS.replace("\n1500", "\r\n\r\n\r\nn/a"), "line 5, column 1 (`x`): `n/a` is not a number"),
        (GRAINS.replace("1500", "NaN"), "not a number"),
        (GRAINS.replace("1500", ""), "line 3, column 1 (`x`): the cell is empty"),
        (GRAINS.replace("1500", "\"1,500\""), "could be 1.5 or 1500"),
        (GRAINS.replace("1500", "\"0,5\""), "decimal mark is `.`"),
        ("x;radius\n1.500;1\n".into(), "could be 1.5 or 1500"),
        ("x,radius\n0,5,1\n".into(), "line 2, column 3: `1` is under no heading"),
        (GRAINS.replace(",0.25,,,", ""), "line 3, column 4 (`radius`): the row ends"),
        (GRAINS.replace(",a", ",\"a"), "line 2: a quote"),
        (format!("{GRAINS}1500.5,1.25,-2,0.375,-1.5,,Total\n"), "line 4, column 7 (`name`): `Total` marks"),
        (GRAINS.replace("x,", ","), "line 2, column 1: `0.5` is under no heading"),
        (GRAINS.replace("x,y,z", "pos1,pos2,id"), "numbered from 0"),
        (GRAINS.replace("0.25", "-1"), "line 3, column 4 (`radius`): shape.radius"),
        (GRAINS.replace("glass", "glas"), "line 2, column 6 (`material`)"),
    ] {
        let message = load(&text).unwrap_err().to_string();
        assert!(["bodies[0].table", "grains.csv", words].iter().all(|words| message.contains(words)), "{message}");
    }
}

#[test]
fn a_unit_in_a_heading_survives_windows_1252() {
    let text =
        "x (µm);y (µm);z (µm);radius (µm);vy;material;name\n5e5;1250000;-2e6;125000;-1,5;glass;a\n15e8;0;0;25e4;0";
    assert_eq!(load(encoding_rs::WINDOWS_1252.encode(text).0).unwrap(), wanted());
}

/// Bodies of steel or glass, from a table or written out.
fn beads(entry: &str, table: &str) -> Result<Scene, Error> {
    let folder = tempfile::tempdir().unwrap();
    let materials = r#"{"steel": {"density": 7800}, "glass": {"density": 2500}}"#;
    let scene = format!(r#"{{"version": 1, "materials": {materials}, "bodies": [{entry}]}}"#);
    std::fs::write(folder.path().join("s.json"), scene).unwrap();
    std::fs::write(folder.path().join("t"), table).unwrap();
    Scene::load(folder.path().join("s.json"))
}

fn frame(timestep: u32, bounds: &str, atoms: &str) -> String {
    let count = atoms.lines().count() - 1;
    format!(
        "ITEM: TIMESTEP\n{timestep}\nITEM: NUMBER OF ATOMS\n{count}\nITEM: BOX BOUNDS {bounds}\nITEM: ATOMS {atoms}\n"
    )
}

const BOX: &str = "pp pp ff\n-1 3\n0 8\n0 2";
const ATOMS: &str = "id type x y z vx omegaz radius\n7 2 1 2 0.5 -3 4 0.25\n3 1 0 6 1.5 0 0 0.125";
const TYPED: &str = r#"{"shape": {"type": "sphere"}, "table": {"file": "t", "types": {"1": "steel", "2": "glass"}}}"#;

#[test]
fn dumps_of_lammps_and_liggghts_give_their_last_frame() {
    let wanted = r#"{"shape": {"type": "sphere", "radius": 0.25}, "material": "glass", "position": [1, 2, 0.5],
                     "velocity": [-3, 0, 0], "angular_velocity": [0, 0, 4]},
                    {"shape": {"type": "sphere", "radius": 0.125}, "material": "steel", "position": [0, 6, 1.5]}"#;
    let (wanted, earlier) = (beads(wanted, "").unwrap(), frame(0, BOX, "id type x y z radius"));
    let liggghts = "id type type x y z ix iy iz vx fx omegaz radius diameter v_x c_ke[1] q\n\
                    7 2 2 1 2 0.5 0 0 0 -3 -nan 4 0.25 0.5 9 9 9 \n3 1 1 0 6 1.5 0 -1 0 0 1e-5 0 0.125 0.25 9 9 9 ";
    let scaled =
        |one: &str, other: &str| format!("type xs ys zs vx omegaz diameter\n2 {one} -3 4 0.5\n1 {other} 0 0 0.25");
    let in_centimetres = "type xu yu zu vx omegaz radius\n2 100 200 50 -300 4 25\n1 0 600 150 0 0 12.5";
    for dump in [
        frame(500, BOX, ATOMS),
        format!("\u{feff}{earlier}{}\n", frame(500, BOX, liggghts)).replace('\n', "\r\n"),
        frame(500, BOX, &scaled("0.5 0.25 0.25", "0.25 0.75 0.75")),
        frame(500, "xy xz yz pp pp pp\n-3 3 -2\n0 8 0\n0 2 0", &scaled("0.625 0.25 0.25", "0.625 0.75 0.75")),
        format!("ITEM: UNITS\ncgs\nITEM: TIME\n0.0\n{earlier}{}", frame(500, BOX, in_centimetres)),
    ] {
        assert_eq!(beads(TYPED, &dump).unwrap(), wanted, "{dump}");
    }
    let styled = TYPED.replace(r#""file""#, r#""unit_style": "cgs", "columns": {"c_r": "radius"}, "file""#);
    assert_eq!(beads(&styled, &frame(500, BOX, &in_centimetres.replace("radius", "c_r"))).unwrap(), wanted);
    let named = TYPED.replace(r#""file""#, r#""timestep": 500, "file""#);
    assert_eq!(beads(&named, &(frame(500, BOX, ATOMS) + &earlier)).unwrap(), wanted);
    let by_name = "type,x,y,z,vx,wz,r,fx,force_y\nglass,1,2,0.5,-3,4,0.25,1,1\nSteel,0,6,1.5,0,0,0.125,1,1";
    let plain = r#"{"shape": {"type": "sphere"}, "table": "t"}"#;
    assert_eq!(beads(plain, by_name).unwrap(), wanted);
    let untyped = "x,y,z,vx,wz,r\n1,2,0.5,-3,4,0.25\n0,6,1.5,0,0,0.125";
    assert_eq!(beads(plain, &frame(500, BOX, ATOMS)).unwrap(), beads(plain, untyped).unwrap());
}

#[test]
fn mistakes_in_a_dump_are_placed() {
    let (dump, late) = (frame(500, BOX, ATOMS), TYPED.replace(r#""file""#, r#""timestep": 9, "file""#));
    for (entry, dump, words) in [
        (TYPED, dump.replace("3 1 0 6 1.5 0 0 0.125\n", ""), "line 9: the frame has 1 of its 2 atoms"),
        (TYPED, dump.replace(" 0 0 0.125", ""), "line 11: there are 5 values under 8 headings"),
        (TYPED, dump.replace("-3", "-nan"), "line 10, column 6 (`vx`)"),
        (TYPED, dump.replace("7 2", "7 3"), "line 10, column 2 (`type`): types: it has no material for type `3`"),
        (TYPED, format!("ITEM: UNITS\nmetal\n{dump}"), "`metal` units"),
        (TYPED, dump.replace("ITEM: ATOMS", "ITEM: ENTRIES"), "no `ITEM: ATOMS`"),
        (TYPED, "x,r\n1,1".into(), "no `type` column"),
        (&late, dump.clone(), "there is no 9 among the dump's 1, from 500 to 500"),
        (r#"{"shape": {"type": "sphere"}, "table": "t"}"#, "type,r\nstatic,1".into(), "no material is named `static`"),
        (TYPED, "Time,type,r\n0,1,1\n0.5,1,1".into(), "`0.5` follows `0`"),
    ] {
        let message = beads(entry, &dump).unwrap_err().to_string();
        assert!(message.contains(words), "{message}");
    }
}

#[test]
fn paraviews_export_of_our_own_frames_gives_the_bodies_back() {
    let saved = r#""radius","velocity:0","velocity:1","velocity:2","force:0","force:1","force:2","angular_velocity:0",
        "angular_velocity:1","angular_velocity:2","rotation:0","rotation:1","rotation:2","rotation:3","mass","shape",
        "id","serial","position:0","position:1","position:2""#
        .replace("\n        ", "");
    let viewed = format!(
        "Block Name,Point ID,{},Points_Magnitude",
        saved.replace('"', "").replace(':', "_").replace("position", "Points")
    );
    let row = "0.62035,1,2,3,0,9.8,0,4,5,6,0,0.6,0,0.8,7,1,3,4,-1,0.5,2";
    let (cube, ball) =
        (r#""shape": {"type": "box", "half_extents": [0.5, 0.5, 0.5]}"#, r#""shape": {"type": "sphere"}"#);
    let state = r#""position": [-1, 0.5, 2], "velocity": [1, 2, 3], "angular_velocity": [4, 5, 6],
                   "rotation": [0, 0.6, 0, 0.8], "mass": 7"#;
    let load = |shape: &str, table: &str| beads(&format!(r#"{{{shape}, "table": "t"}}"#), table);
    for table in [format!("{saved}\n{row}\n"), format!("{viewed}\nbodies,0,{row},2.3\n")] {
        assert_eq!(load(cube, &table).unwrap(), beads(&format!("{{{cube}, {state}}}"), "").unwrap());
        assert!(load(ball, &table).unwrap_err().to_string().contains("shape 1 is not the entry's sphere"));
        let round = format!(r#"{{"shape": {{"type": "sphere", "radius": 0.62035}}, {state}}}"#);
        assert_eq!(load(ball, &table.replace(",7,1,", ",7,0,")).unwrap(), beads(&round, "").unwrap());
    }
}

#[test]
fn files_in_memory_are_found_by_the_ends_of_their_paths_and_the_disk_is_left_alone() {
    let load = |table: &str, given: &[(&str, &str)]| {
        let scene = format!(
            r#"{{"version": 1, "bodies": [{{"shape": {{"type": "sphere", "radius": 1}}, "table": "{table}"}}]}}"#
        );
        let files = given.iter().copied().chain([("s.json", &*scene)]).map(|(path, text)| (path.into(), text.into()));
        let loaded = rockfall::SceneSource::named("s.json").load_from(files.collect());
        loaded.map(|scene| scene.bodies().len()).map_err(|error| error.to_string())
    };
    let (one, two) = ("x,y,z\n0,0,0", "x,y,z\n0,0,0\n3,0,0");
    assert_eq!(load("data/grains.csv", &[("grains.csv", two)]), Ok(2));
    assert_eq!(load(r"data\\grains.csv", &[("grains.csv", two)]), Ok(2));
    assert_eq!(load("a/grains.csv", &[("b/grains.csv", two), ("top/a/grains.csv", one)]), Ok(1));
    assert!(load("grains.csv", &[("a/grains.csv", one), ("b/grains.csv", two)]).unwrap_err().contains("several"));
    assert!(load("Cargo.toml", &[]).unwrap_err().contains("not among the files"));
}
