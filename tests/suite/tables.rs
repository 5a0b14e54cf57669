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
