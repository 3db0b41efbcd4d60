components {
  id: "script"
  component: "/main/game.script"
}
embedded_components {
  id: "factory"
  type: "factory"
  data: "prototype: \"/main/blob.go\"\n"
}
embedded_components {
  id: "camera"
  type: "camera"
  data: "aspect_ratio: 1.0\n"
  "fov: 0.7854\n"
  "near_z: -1.0\n"
  "far_z: 1.0\n"
  "orthographic_projection: 1\n"
}
