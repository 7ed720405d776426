// Makes a widget's model the only copy of its state. Run it after Panel's script has loaded.
//
// Panel keeps a second copy in React, and writes that back after each drawing. If a newer value
// has come from Python meanwhile, the older one wins: a dragged point would jump back.
(() => {
  function use_property(React, model, name) {
    const [subscribe, get, set] = React.useMemo(() => {
      const property = model.properties[name]
      const get = () => property.get_value()
      const subscribe = (changed) => {
        property.change.connect(changed)
        return () => property.change.disconnect(changed)
      }
      // Arrow keys add up a slider's steps, which would come to -1e-17. Adding 0 turns -0 into 0.
      const rounded = (value) => Array.isArray(value) ? value.map(rounded)
        : typeof value === "number" ? +value.toFixed(12) + 0 : value
      const set = (next) =>
        model.setv({[name]: rounded(typeof next === "function" ? next(get()) : next)})
      return [subscribe, get, set]
    }, [model, name])
    return [React.useSyncExternalStore(subscribe, get), set]
  }

  const own_copy = "const [value, setValue] = React.useState(targetModel.attributes[resolvedProp])"
  const instead = `if (!target.model.events.includes(resolvedProp))
    return (${use_property})(React, targetModel, resolvedProp);`
  const {prototype} = Bokeh.require("base").default_resolver.get("panel.models.esm.ReactComponent")
  const {_render_code} = prototype
  prototype._render_code = function () {
    return _render_code.call(this).replace(own_copy, instead + own_copy)
  }
})()
